// CYCLES: 600
// A filter in direct form, which leaves out what lies ahead of the first sample.
void top(const short x[512], const short h[16], unsigned y[512]) {
  for (int n = 0; n < 512; n++) {
    unsigned sum = 0;
    for (int k = 0; k < 16; k++)
      if (n >= k) sum += h[k] * x[n - k];
    y[n] = sum;
  }
}
