// The functions of math.h that have no unit of their own, written with those that have one.
// It is compiled for BITS of 32 and of 64. Special cases are selects, so a loop keeps its rate.

#include "polynomials.h"

#if BITS == 32
typedef float real;
typedef _Complex float complex_real;
typedef unsigned word;
#define UNIT(name) __builtin_##name##f
#define OWN(name) __shakedown_##name##f
#define COMPLEX(name) __shakedown___##name##sc3
#define FRACTION_BITS 23
#define BIAS 127
#else
typedef double real;
typedef _Complex double complex_real;
typedef unsigned long long word;
#define UNIT(name) __builtin_##name
#define OWN(name) __shakedown_##name
#define COMPLEX(name) __shakedown___##name##dc3
#define FRACTION_BITS 52
#define BIAS 1023
#endif

#define ABS UNIT(fabs)
#define WITH_SIGN UNIT(copysign)
#define INF UNIT(inf)()
#define NOT_A_NUMBER UNIT(nan)("")
#define PI ((real)3.14159265358979323846)
#define LN2 ((real)0.69314718055994530942)
#define HALF ((real)0.5)
#define POLYNOMIAL(terms, at) ({ real t = (at), sum = 0; _Bool is_first = 1; terms sum; })
#define TERM(coefficient) \
    sum = is_first ? (real)(coefficient) : sum * t + (real)(coefficient), is_first = 0;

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
    return is_finite_nonzero(x) ? from_bits((bits & ~field) | bits_of(HALF)) : x;
}

int OWN(ilogb)(real x) {
    int exponent;
    OWN(frexp)(x, &exponent);
    return is_finite_nonzero(x) ? exponent - 1 : ABS(x) == INF ? __INT_MAX__ : -__INT_MAX__ - 1;
}

real OWN(logb)(real x) { return is_finite_nonzero(x) ? OWN(ilogb)(x) : x == 0 ? -INF : ABS(x); }

real OWN(modf)(real x, real *whole) {
    *whole = UNIT(trunc)(x);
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
    real divisor = ABS(y), rest = UNIT(fmod)(ABS(x), divisor + divisor);
    _Bool is_odd = rest >= divisor;
    rest = is_odd ? rest - divisor : rest;
    rest = rest + rest > divisor || (is_odd && rest + rest == divisor) ? rest - divisor : rest;
    return __builtin_signbit(x) ? -rest : rest;
}

// Roots

real OWN(hypot)(real x, real y) {
    real larger = ABS(x) > ABS(y) ? ABS(x) : ABS(y);
    int shift = larger > power_of_two(3 * BIAS / 8)    ? -(3 * BIAS / 4)
                : larger < power_of_two(-3 * BIAS / 8) ? 3 * BIAS / 4
                                                       : 0;
    real a = x * power_of_two(shift), b = y * power_of_two(shift);
    return ABS(x) == INF || ABS(y) == INF ? INF : UNIT(sqrt)(a * a + b * b) * power_of_two(-shift);
}

// A step of Newton's method makes up for the rounding of a third.
real OWN(cbrt)(real x) {
    real root = WITH_SIGN(UNIT(pow)(ABS(x), (real)1 / 3), x);
    return is_finite_nonzero(x) ? root - (root - x / (root * root)) * ((real)1 / 3) : x;
}

// Angles

void OWN(sincos)(real x, real *sine, real *cosine) { *sine = UNIT(sin)(x), *cosine = UNIT(cos)(x); }

real OWN(atan2)(real y, real x) {
    _Bool is_steep = ABS(y) > ABS(x);
    real low = is_steep ? ABS(x) : ABS(y), high = is_steep ? ABS(y) : ABS(x);
    // Near the diagonal the angle is measured from there. The halves keep the sum finite.
    _Bool is_diagonal = low > high * (real)0.41421356237309505;
    real a = high > 1 ? low * HALF : low, b = high > 1 ? high * HALF : high;
    real slope = (is_diagonal ? a - b : low) / (is_diagonal ? a + b : high);
    real angle = slope * POLYNOMIAL(ATAN_TERMS, slope * slope) + (is_diagonal ? PI / 4 : 0);
    angle = low != high ? angle : high == 0 ? 0 : PI / 4;
    angle = is_steep ? PI / 2 - angle : angle;
    return WITH_SIGN(__builtin_signbit(x) ? PI - angle : angle, y);
}

real OWN(atan)(real x) { return OWN(atan2)(x, 1); }
real OWN(asin)(real x) { return OWN(atan2)(x, UNIT(sqrt)((1 - x) * (1 + x))); }
real OWN(acos)(real x) { return OWN(atan2)(UNIT(sqrt)((1 - x) * (1 + x)), x); }

// Exponentials and logarithms. In the first two, the quotient cancels the rounding of `near_one`.

real OWN(log1p)(real x) {
    real near_one = 1 + x;
    return near_one == 1 || x == INF ? x : UNIT(log)(near_one) * (x / (near_one - 1));
}

real OWN(expm1)(real x) {
    real near_one = UNIT(exp)(x), rough = near_one - 1;
    return near_one == 1 ? x : ABS(x) > 1 ? rough : rough * (x / UNIT(log)(near_one));
}

// From here on exp(-x) no longer counts, and exp(x) is squared up from its root so as not to overflow.
#define ONE_SIDED 20

real OWN(cosh)(real x) {
    real power = UNIT(exp)(ABS(x) > ONE_SIDED ? ABS(x) * HALF : ABS(x));
    return ABS(x) > ONE_SIDED ? power * HALF * power : (power + 1 / power) * HALF;
}

real OWN(sinh)(real x) {
    real less = OWN(expm1)(ABS(x) > ONE_SIDED ? ABS(x) * HALF : ABS(x)), power = less + 1;
    return WITH_SIGN(ABS(x) > ONE_SIDED ? power * HALF * power : (less + less / power) * HALF, x);
}

// From here on the root of x^2 + 1 is x.
#define DOMINANT power_of_two(FRACTION_BITS / 2 + 2)

real OWN(asinh)(real x) {
    real a = ABS(x), excess = a > DOMINANT ? a - 1 : a + a * a / (1 + UNIT(sqrt)(1 + a * a));
    return WITH_SIGN(OWN(log1p)(excess) + (a > DOMINANT ? LN2 : 0), x);
}

real OWN(acosh)(real x) {
    real a = x - 1, excess = x > DOMINANT ? a : a + UNIT(sqrt)(a * (a + 2));
    return x < 1 ? NOT_A_NUMBER : OWN(log1p)(excess) + (x > DOMINANT ? LN2 : 0);
}

real OWN(atanh)(real x) { return WITH_SIGN(OWN(log1p)(2 * ABS(x) / (1 - ABS(x))) * HALF, x); }

// The error function

// Beyond 30, erfc is zero in both types.
static real clamped(real x) { return ABS(x) > 30 ? 30 : ABS(x); }

// exp(x^2) * erfc(x)
static real scaled_erfc(real x) {
    real ratio = 3 / (3 + x);
    return ratio * POLYNOMIAL(ERFC_TERMS, 2 * ratio - 1);
}

real OWN(erf)(real x) {
    real a = clamped(x), tail = UNIT(exp)(-a * a) * scaled_erfc(a);
    return a < 1 ? x * POLYNOMIAL(ERF_TERMS, a * a) : WITH_SIGN(1 - tail, x);
}

// The square of `head` is exact, where that of `a` would cost the exponential many digits.
real OWN(erfc)(real x) {
    real a = clamped(x), head = UNIT(trunc)(a * 128) / 128;
    real tail = UNIT(exp)((head - a) * (head + a)) * scaled_erfc(a) * UNIT(exp)(-head * head);
    return x < 0 ? 2 - tail : tail;
}

// Complex numbers. An operand with an infinite part is an infinity, whatever its other part is.

real OWN(cabs)(complex_real z) { return OWN(hypot)(__real__ z, __imag__ z); }
real OWN(carg)(complex_real z) { return OWN(atan2)(__imag__ z, __real__ z); }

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
