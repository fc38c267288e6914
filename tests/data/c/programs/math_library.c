// The functions of math.h and complex.h that are built of others.
#include <complex.h>
#include <math.h>

void top(float x, double y, float out[20], double wide[4]) {
    int exponent;
    float whole;
    out[0] = atan2f(x, y), out[1] = asinf(x), out[2] = acosf(x), out[3] = sinhf(x), out[4] = coshf(x);
    out[5] = hypotf(x, y), out[6] = cbrtf(x), out[7] = log1pf(x), out[8] = expm1f(x), out[9] = erff(x);
    out[10] = frexpf(x, &exponent), out[11] = exponent, out[12] = modff(x, &whole), out[13] = whole;
    out[14] = tanf(x), out[15] = log10f(x), out[16] = asinhf(x);
    float complex z = __builtin_complex(x, (float)y), product = z * (z + 1), quotient = z / (2 + I);
    out[17] = crealf(product), out[18] = cimagf(quotient), out[19] = cabsf(z);
    wide[0] = atan(y), wide[1] = erfc(y), wide[2] = remainder(y, 0.75), wide[3] = nextafter(y, 0);
}

int main(void) {
    static const float values[] = {0, 0.3f, -0.75f, 1, -2.5f, 17.25f, 1e-20f, INFINITY};
    float out[20];
    double wide[4];
    for (int i = 0; i < 8; i++) top(values[i], values[(i + 3) % 7], out, wide);
}
