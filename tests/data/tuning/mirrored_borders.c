// CYCLES: 230
// Five taps over a signal that is mirrored at both ends.
static int mirror(int index) { return index < 0 ? -index : index > 199 ? 398 - index : index; }
void top(const short a[200], int b[200]) {
  for (int i = 0; i < 200; i++)
    b[i] = a[mirror(i - 2)] + 2 * a[mirror(i - 1)] + 4 * a[i] - a[mirror(i + 1)] + a[mirror(i + 2)];
}
