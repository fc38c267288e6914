#version 450
// The bit ops, and those with two results.
layout(std430, binding = 0) buffer B { uint x; int y; uint u[9]; int s[2]; } b;

void main() {
  b.u[0] = bitfieldReverse(b.x);
  b.u[1] = bitfieldExtract(b.x, 4, 8);
  b.u[2] = bitfieldInsert(b.x, 5u, 8, 4);
  b.u[3] = uaddCarry(b.x, b.x, b.u[4]);
  umulExtended(b.x, b.x, b.u[5], b.u[6]);
  b.u[7] = usubBorrow(1u, b.x, b.u[8]);
  b.s[0] = bitCount(b.y);
  b.s[1] = bitfieldExtract(b.y, 4, 8);
}
