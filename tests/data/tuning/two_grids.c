// CYCLES: 1120
// Sweeps between two grids.
static inline void sweep(const short from[16][16], short to[16][16]) {
  for (int y = 1; y < 15; y++)
    for (int x = 1; x < 15; x++)
      to[y][x] = (from[y][x] + from[y][x - 1] + from[y][x + 1] + from[y - 1][x] + from[y + 1][x]) / 5;
}

void top(short a[16][16], short b[16][16]) {
  for (int t = 0; t < 2; t++) {
    sweep(a, b);
    sweep(b, a);
  }
}
