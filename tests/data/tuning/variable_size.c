// CYCLES: 1060
// The trip counts are not constants.
void top(unsigned char w0, unsigned char h0, const short a[32][32], short b[32][32]) {
  int w = 25 + (w0 & 7), h = 25 + (h0 & 7);
  for (int y = 1; y < h - 1; y++) for (int x = 1; x < w - 1; x++)
    b[y][x] = a[y-1][x] + a[y+1][x] + a[y][x-1] + a[y][x+1] - 4 * a[y][x];
}
