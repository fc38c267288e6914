// CYCLES: 290
// A filter that reads its samples backwards.
void top(const short x[264], const short h[8], int y[256]) {
  for (int n = 0; n < 256; n++) { int s = 0; for (int k = 0; k < 8; k++) s += h[k] * x[n + 7 - k]; y[n] = s; }
}
