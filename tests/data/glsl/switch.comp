#version 450
// Shared cases, a case that falls through, and a return from inside.
layout(std430, binding = 0) buffer B { int op[7]; int x[7]; } b;

void main() {
  uint i = gl_GlobalInvocationID.x;
  int x = b.x[i];
  switch (b.op[i]) {
    case -1: x = -x; break;
    case 0:
    case 1: x += 100;
    case 2: x %= 7; break;
    case 5: return;
    default: x = x / 3;
  }
  b.x[i] = x;
}
