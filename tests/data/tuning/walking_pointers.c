// CYCLES: 1060
// No index tells where a row begins.
void top(const short a[1024], short b[1024]) {
  const short *p = a + 33; short *q = b + 33;
  for (int y = 1; y < 31; y++, p += 2, q += 2) for (int x = 1; x < 31; x++, p++)
    *q++ = p[-33] + p[-32] + p[-31] + p[-1] + p[0] + p[1] + p[31] + p[32] + p[33];
}
