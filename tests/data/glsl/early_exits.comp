#version 450
// break and continue, which mlir-translate gives only as plain branches.
layout(std430, binding = 0) buffer B { int sum; int at[8]; } b;

void main() {
  int sum = 0;
  for (int i = 0; i < 8; i++) {
    if (b.at[i] == 0) break;
    if (b.at[i] < 0) continue;
    sum += b.at[i];
  }
  b.sum = sum;
}
