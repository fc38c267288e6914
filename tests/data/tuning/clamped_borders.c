// CYCLES: 1200
// A blur that repeats the pixels at the borders.
static int clamp(int index) { return index < 0 ? 0 : index > 31 ? 31 : index; }
void top(const unsigned char a[32][32], unsigned char b[32][32]) {
  for (int y = 0; y < 32; y++) for (int x = 0; x < 32; x++) {
    int sum = 0;
    for (int i = -1; i <= 1; i++) for (int j = -1; j <= 1; j++)
      sum += a[clamp(y + i)][clamp(x + j)] * (3 + i + j);
    b[y][x] = sum >> 5;
  }
}
