// Prints how many units in the last place each function of real.c is from the host's, at worst.
#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "real.c"

#if BITS == 32
#define HOST(name) name##f
#else
#define HOST(name) name
#endif

static unsigned long long state = 1;
static word noise(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> (64 - BITS); }

// Special values, any bits, and numbers of ordinary size in turn.
static real drawn(void) {
    const real special[] = {0, 1, 2, HALF, INF, NOT_A_NUMBER, from_bits(1), from_bits(bits_of(INF) - 1)};
    unsigned kind = noise() >> (BITS - 8);
    real any = from_bits(noise());
    any = any == any ? any : NOT_A_NUMBER;
    if (kind < 32) return WITH_SIGN(special[kind % 8], any);
    return kind < 96 ? any : (real)(int)(noise() >> (BITS - 32)) * power_of_two(-24 - (int)(kind % 12));
}

static double distance(real own, real due) {
    if (own != own || due != due) return own != own && due != due ? 0 : INFINITY;
    if (!signbit(own) != !signbit(due)) return INFINITY;
    return bits_of(own) > bits_of(due) ? bits_of(own) - bits_of(due) : bits_of(due) - bits_of(own);
}

#define MEASURE(name, own, due) { \
    double worst = 0; \
    for (int n = 0; n < 100000; n++) { \
        real x = drawn(), y = drawn(), first, second; \
        int exponent; \
        worst = fmax(worst, distance(own, due)); \
    } \
    printf("%s %g\n", #name, worst); \
}
#define UNARY(name) MEASURE(name, OWN(name)(x), HOST(name)(x))
#define BINARY(name) MEASURE(name, OWN(name)(x, y), HOST(name)(x, y))

int main(void) {
    UNARY(ilogb) UNARY(logb) UNARY(cbrt) UNARY(atan) UNARY(asin) UNARY(acos) UNARY(log1p) UNARY(expm1)
    UNARY(cosh) UNARY(sinh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(erf) UNARY(erfc)
    BINARY(nextafter) BINARY(fdim) BINARY(hypot) BINARY(atan2)
    // Some versions of glibc give a zero remainder the wrong sign.
    MEASURE(remainder, OWN(remainder)(x, y) + (real)0, HOST(remainder)(x, y) + (real)0)
    MEASURE(frexp, OWN(frexp)(x, &exponent), HOST(frexp)(x, &exponent))
    MEASURE(frexp, (OWN(frexp)(x, &exponent), exponent), (HOST(frexp)(x, &exponent), exponent))
    MEASURE(modf, OWN(modf)(x, &first), HOST(modf)(x, &second))
    MEASURE(modf, (OWN(modf)(x, &first), first), (HOST(modf)(x, &second), second))
}
