// CYCLES: 1400
// Each point reads what the last one stored, which clang carries in a phi.
void top(short a[24][24]) {
  for (int t = 0; t < 2; t++) for (int y = 1; y < 23; y++) for (int x = 1; x < 23; x++)
    a[y][x] = (a[y-1][x-1] + a[y-1][x] + a[y-1][x+1] + a[y][x-1] + a[y][x+1] + a[y+1][x-1] + a[y+1][x] + a[y+1][x+1]) >> 3;
}
