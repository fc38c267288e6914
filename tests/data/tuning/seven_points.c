// CYCLES: 2350
// A stencil in three dimensions reads each of its 2,304 words once.
void top(const short a[12][12][16], short b[12][12][16]) {
  for (int z = 1; z < 11; z++) for (int y = 1; y < 11; y++) for (int x = 1; x < 15; x++)
    b[z][y][x] = (6 * a[z][y][x] + a[z-1][y][x] + a[z+1][y][x] + a[z][y-1][x] + a[z][y+1][x] + a[z][y][x-1] + a[z][y][x+1]) >> 3;
}
