#version 450
// A local array that is too large for registers, nested loops and a short-circuit condition.
layout(std430, binding = 0) buffer B { int at[40]; } b;

void main() {
  int a[40];
  for (int i = 0; i < 40; i++) {
    int next = b.at[i];
    int j = i;
    while (j > 0 && a[j - 1] > next) {
      a[j] = a[j - 1];
      j--;
    }
    a[j] = next;
  }
  for (int i = 0; i < 40; i++) b.at[i] = a[i];
}
