// What clang and LLVM turn into intrinsics, and integers of other widths.
#include <stdint.h>
#include <stdlib.h>

typedef unsigned _BitInt(13) u13;
typedef int16_t lanes __attribute__((vector_size(8)));

void top(uint32_t a, uint32_t b, int8_t c, u13 d, _BitInt(100) e, uint64_t out[14]) {
    int32_t sum;
    uint32_t product;
    out[0] = __builtin_popcount(a) + 64 * __builtin_parity(b);
    out[1] = a ? __builtin_clz(a) * 64 + __builtin_ctz(a) : 0;
    out[2] = __builtin_bswap32(a) ^ (uint64_t)__builtin_bitreverse16(b) << 32;
    out[3] = a << (b & 31) | a >> (-b & 31);
    out[4] = __builtin_add_overflow((int32_t)a, (int32_t)b, &sum) ? 1 : sum;
    out[5] = __builtin_mul_overflow(a, b, &product) ? 1 : product;
    out[6] = a + b < a ? UINT32_MAX : a + b;
    out[7] = a > b ? a - b : 0;
    out[8] = abs(c) + (a > b) - (a < b);
    out[9] = c + (int8_t)a > 127 ? 127 : c + (int8_t)a < -128 ? -128 : c + (int8_t)a;
    out[10] = (u13)(d * d + (u13)a);
    out[11] = e / (c | 3 << 8) >> 40;
    out[12] = (unsigned __int128)out[11] * out[2] >> 64;
    lanes v = (lanes)(out[2] & 0x00ff00ff00ff00ff), w = {1, -2, 3, c};
    v = __builtin_shufflevector(v + w, w, 3, 0, 5, 1) >> 1;
    out[13] = (uint64_t)v + v[b & 3];
}
