int dot(const short a[64], const signed char b[64]) {
  int sum = 0;
  for (int i = 0; i < 64; i++) sum += a[i] * b[i];
  return sum;
}
