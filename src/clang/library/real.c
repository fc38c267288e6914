// Functions of math.h and complex.h. It is compiled for BITS of 32 and of 64.

#if BITS == 32
typedef float real;
typedef _Complex float complex_real;
typedef unsigned word;
#define BUILTIN(name) __builtin_##name##f
#define OWN(name) __shakedown_##name##f
#define COMPLEX(name) __shakedown___##name##sc3
#define FRACTION_BITS 23
#define BIAS 127
#else
typedef double real;
typedef _Complex double complex_real;
typedef unsigned long long word;
#define BUILTIN(name) __builtin_##name
#define OWN(name) __shakedown_##name
#define COMPLEX(name) __shakedown___##name##dc3
#define FRACTION_BITS 52
#define BIAS 1023
#endif

#define ABS BUILTIN(fabs)
#define WITH_SIGN BUILTIN(copysign)
#define INF BUILTIN(inf)()
#define NOT_A_NUMBER BUILTIN(nan)("")

static word bits_of(real x) { return __builtin_bit_cast(word, x); }
static real from_bits(word bits) { return __builtin_bit_cast(real, bits); }
static real power_of_two(int exponent) { return from_bits((word)(exponent + BIAS) << FRACTION_BITS); }
static _Bool is_finite_nonzero(real x) { return x != 0 && ABS(x) < INF; }

// Parts of a number

real OWN(frexp)(real x, int *exponent) {
    const word field = (word)(2 * BIAS + 1) << FRACTION_BITS;
    _Bool is_subnormal = (bits_of(x) & field) == 0;
    word bits = bits_of(is_subnormal ? x * power_of_two(FRACTION_BITS) : x);
    int found = (int)((bits & field) >> FRACTION_BITS) - (BIAS - 1) - is_subnormal * FRACTION_BITS;
    *exponent = is_finite_nonzero(x) ? found : 0;
    return is_finite_nonzero(x) ? from_bits((bits & ~field) | bits_of(0.5)) : x;
}

int OWN(ilogb)(real x) {
    int exponent;
    OWN(frexp)(x, &exponent);
    return is_finite_nonzero(x) ? exponent - 1 : ABS(x) == INF ? __INT_MAX__ : -__INT_MAX__ - 1;
}

real OWN(logb)(real x) { return is_finite_nonzero(x) ? OWN(ilogb)(x) : x == 0 ? -INF : ABS(x); }

real OWN(modf)(real x, real *whole) {
    *whole = BUILTIN(trunc)(x);
    return WITH_SIGN(ABS(x) == INF ? 0 : x - *whole, x);
}

real OWN(nextafter)(real from, real to) {
    if (__builtin_isunordered(from, to)) return NOT_A_NUMBER;
    if (from == to) return to;
    if (from == 0) return WITH_SIGN(from_bits(1), to);
    return from_bits(bits_of(from) + ((from < to) == (from > 0) ? 1 : -1));
}

real OWN(fdim)(real x, real y) { return x <= y ? 0 : x - y; }

// What is left of twice the divisor also tells whether the quotient is odd.
real OWN(remainder)(real x, real y) {
    real divisor = ABS(y), rest = BUILTIN(fmod)(ABS(x), divisor + divisor);
    _Bool is_odd = rest >= divisor;
    rest = is_odd ? rest - divisor : rest;
    rest = rest + rest > divisor || (is_odd && rest + rest == divisor) ? rest - divisor : rest;
    return __builtin_signbit(x) ? -rest : rest;
}

// Lengths and angles

real OWN(hypot)(real x, real y) {
    real larger = ABS(x) > ABS(y) ? ABS(x) : ABS(y);
    int shift = larger > power_of_two(3 * BIAS / 8)    ? -(3 * BIAS / 4)
                : larger < power_of_two(-3 * BIAS / 8) ? 3 * BIAS / 4
                                                       : 0;
    real a = x * power_of_two(shift), b = y * power_of_two(shift);
    return ABS(x) == INF || ABS(y) == INF ? INF : BUILTIN(sqrt)(a * a + b * b) * power_of_two(-shift);
}

void OWN(sincos)(real x, real *sine, real *cosine) { *sine = BUILTIN(sin)(x), *cosine = BUILTIN(cos)(x); }

// Complex numbers. An operand with an infinite part is an infinity, whatever its other part is.

real OWN(cabs)(complex_real z) { return OWN(hypot)(__real__ z, __imag__ z); }
real OWN(carg)(complex_real z) { return BUILTIN(atan2)(__imag__ z, __real__ z); }

static _Bool is_infinity(real a, real b) { return ABS(a) == INF || ABS(b) == INF; }

// A part of an infinity as 1 or 0, and any other part with 0 for NaN.
static real direction(real part, _Bool of_infinity) {
    return of_infinity || part != part ? WITH_SIGN(ABS(part) == INF, part) : part;
}

// clang multiplies in place, and calls this where both parts of that product are NaN.
complex_real COMPLEX(mul)(real a, real b, real c, real d) {
    _Bool left = is_infinity(a, b), right = is_infinity(c, d);
    _Bool is_infinite = left || right || is_infinity(a * c, b * d) || is_infinity(a * d, b * c);
    a = direction(a, left), b = direction(b, left), c = direction(c, right), d = direction(d, right);
    real scale = is_infinite ? INF : NOT_A_NUMBER;
    return __builtin_complex(scale * (a * c - b * d), scale * (a * d + b * c));
}

// Smith's method, which divides by the divisor's larger part.
complex_real COMPLEX(div)(real a, real b, real c, real d) {
    if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);
    _Bool above = is_infinity(a, b), below = is_infinity(c, d);
    real scale = above == below ? 1 : above ? INF : 0;
    if (above && !below) a = direction(a, 1), b = direction(b, 1);
    if (below && !above) c = direction(c, 1), d = direction(d, 1);
    if (ABS(c) < ABS(d)) {
        real turned[2] = {b, d};
        b = -a, d = -c, a = turned[0], c = turned[1];
    }
    real ratio = d / c, size = c + d * ratio;
    return __builtin_complex(scale * ((a + b * ratio) / size), scale * ((b - a * ratio) / size));
}
