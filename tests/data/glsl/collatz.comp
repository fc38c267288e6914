#version 450
// A call with a pointer argument, and a loop whose trips depend on the data.
layout(std430, binding = 0) buffer B { uint at[6]; } b;

uint steps(uint n) {
  uint count = 0;
  while (n > 1) {
    n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
    count += 1;
  }
  return count;
}

void main() { b.at[gl_GlobalInvocationID.x] = steps(b.at[gl_GlobalInvocationID.x]); }
