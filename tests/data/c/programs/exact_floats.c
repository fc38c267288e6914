// Float operators and the functions of math.h that have one right result.
#include <math.h>

struct point { float x, y; };

struct point top(float a, double b, int n, struct point p, double out[12]) {
    out[0] = a * b + n, out[1] = sqrt(fabs(b)) / a;
    out[2] = floorf(a) + ceil(b) + roundf(p.x) + trunc(b) + rintf(p.y);
    out[3] = fmaf(a, p.x, p.y), out[4] = copysign(b, n);
    out[5] = ldexp(b, n % 2000), out[6] = fmodf(p.x, 3.5f);
    out[7] = !!isnan(a) + 2 * !!isinf(b) + 4 * !!signbit(a) + 8 * !!isnormal(p.x) + 16 * (fpclassify(b) == FP_ZERO);
    out[8] = fabsf(a) < 1e9f ? (int)a + lroundf(a) : -1;
    out[9] = (unsigned)n, out[10] = fmax(fabs(b), 1) + fmin(fabs(b), 2);
    out[11] = a < b ? a : !(a >= b);
    return (struct point){-p.y, (float)b};
}
