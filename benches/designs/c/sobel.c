// An edge filter over 64 x 64 bytes, written with twelve plain loads.
#include <stdlib.h>

void top(const unsigned char in[64][64], unsigned char out[64][64]) {
    for (int y = 1; y < 63; y++)
        for (int x = 1; x < 63; x++) {
            int across = in[y - 1][x + 1] + 2 * in[y][x + 1] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                         2 * in[y][x - 1] - in[y + 1][x - 1];
            int down = in[y + 1][x - 1] + 2 * in[y + 1][x] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                       2 * in[y - 1][x] - in[y - 1][x + 1];
            int edge = abs(across) + abs(down);
            out[y][x] = edge > 255 ? 255 : edge;
        }
}
