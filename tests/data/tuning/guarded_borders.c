// CYCLES: 1200
// A dilation that leaves out what lies beyond the borders.
void top(const unsigned char a[32][32], unsigned char b[32][32]) {
  for (int y = 0; y < 32; y++) for (int x = 0; x < 32; x++) {
    int m = 0;
    for (int i = -1; i <= 1; i++) for (int j = -1; j <= 1; j++)
      if (y+i >= 0 && y+i < 32 && x+j >= 0 && x+j < 32 && a[y+i][x+j] > m) m = a[y+i][x+j];
    b[y][x] = m;
  }
}
