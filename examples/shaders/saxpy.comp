#version 450
// y = a * x + y, one element for each invocation.
layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Parameters { int a; uint n; } parameters;
layout(std430, binding = 1) readonly buffer X { int at[16]; } x;
layout(std430, binding = 2) buffer Y { int at[16]; } y;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= parameters.n) return;
  y.at[i] += parameters.a * x.at[i];
}
