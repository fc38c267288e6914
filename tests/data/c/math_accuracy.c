// Asserts that the functions of math.h which are built of others stay within a few units in the last
// place of the host's, and that the exact ones agree. BITS is 32 or 64.
#include <assert.h>
#include <math.h>

#if BITS == 32
typedef float real;
typedef unsigned word;
#define MATH(name) name##f
#else
typedef double real;
typedef unsigned long long word;
#define MATH(name) name
#endif

// Each with its bound. Some versions of glibc give a zero remainder the wrong sign.
#define CASES(CASE) \
    CASE(8, MATH(tan)(x)) CASE(8, MATH(atan)(x)) CASE(8, MATH(atan2)(x, y)) \
    CASE(8, MATH(asin)(x)) CASE(8, MATH(acos)(x)) CASE(8, MATH(sinh)(x)) CASE(8, MATH(cosh)(x)) \
    CASE(8, MATH(asinh)(x)) CASE(8, MATH(acosh)(x)) CASE(8, MATH(atanh)(x)) \
    CASE(8, MATH(log1p)(x)) CASE(8, MATH(log10)(x)) CASE(8, MATH(expm1)(x)) CASE(8, MATH(cbrt)(x)) \
    CASE(8, MATH(erf)(x)) CASE(8, MATH(erfc)(x)) CASE(8, MATH(hypot)(x, y)) \
    CASE(0, MATH(ilogb)(x)) CASE(0, MATH(logb)(x)) CASE(0, MATH(nextafter)(x, y)) \
    CASE(0, MATH(fdim)(x, y)) CASE(0, MATH(remainder)(x, y) + 0) \
    CASE(0, MATH(frexp)(x, &exponent)) CASE(0, exponent) CASE(0, MATH(modf)(x, &whole)) CASE(0, whole)

#define ONE(bound, value) +1
enum { COUNT = CASES(ONE) };

static word bits_of(real x) { return __builtin_bit_cast(word, x); }
static real from_bits(word bits) { return __builtin_bit_cast(real, bits); }

static _Bool is_near(real own, real due, word bound) {
    if (own != own || due != due) return own != own && due != due;
    return !signbit(own) == !signbit(due) && bits_of(own) - bits_of(due) + bound <= 2 * bound;
}

void top(const real rows[SAMPLES][2 + COUNT]) {
    for (int n = 0; n < SAMPLES; n++) {
        real x = rows[n][0], y = rows[n][1], whole;
        int exponent, at = 2;
#define CHECK(bound, value) assert(is_near(value, rows[n][at++], bound));
        CASES(CHECK)
    }
}

static word noise(void) {
    static unsigned long long state = 1;
    return (state = state * 6364136223846793005 + 1442695040888963407) >> (64 - BITS);
}

// Special values, any bits, and numbers of ordinary size in turn.
static real drawn(void) {
    const real special[] = {0, 1, 2, 0.5, INFINITY, NAN, from_bits(1), from_bits(bits_of(INFINITY) - 1)};
    int kind = noise() >> (BITS - 8);
    real any = from_bits(noise());
    any = any == any ? any : NAN;
    if (kind < 32) return copysign(special[kind % 8], any);
    return kind < 96 ? any : ldexp((int)(noise() >> (BITS - 32)), -24 - kind % 12);
}

int main(void) {
    static real rows[SAMPLES][2 + COUNT];
    for (int n = 0; n < SAMPLES; n++) {
        // The first pairs are of the least subnormal numbers.
        real x = rows[n][0] = n < 64 ? from_bits(1 + n / 8) : drawn();
        real y = rows[n][1] = n < 64 ? from_bits(1 + n % 8) : drawn(), whole;
        int exponent, at = 2;
#define RECORD(bound, value) rows[n][at++] = value;
        CASES(RECORD)
    }
    top(rows);
}
