// A matrix product, for `--budget`.
void top(const short a[16][24], const short b[24][20], int c[16][20]) {
  for (int i = 0; i < 16; i++)
    for (int j = 0; j < 20; j++) {
      int sum = 0;
      for (int k = 0; k < 24; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
