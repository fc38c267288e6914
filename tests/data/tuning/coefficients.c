// CYCLES: 1080
// The weights are an argument, and the addresses are flat.
void top(const short a[32*32], const short f[9], int b[32*32]) {
  for (int r = 0; r < 30; r++) for (int c = 0; c < 30; c++) {
    int t = 0;
    for (int k1 = 0; k1 < 3; k1++) for (int k2 = 0; k2 < 3; k2++) t += f[k1*3+k2] * a[(r+k1)*32+c+k2];
    b[r*32+c] = t;
  }
}
