#version 450
// One invocation for each element of a product, and arrays of arrays.
layout(std430, binding = 0) readonly buffer A { int at[2][3]; } a;
layout(std430, binding = 1) readonly buffer B { int at[3][2]; } b;
layout(std430, binding = 2) writeonly buffer C { int at[2][2]; } c;

void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  int sum = 0;
  for (int k = 0; k < 3; k++) sum += a.at[id.y][k] * b.at[k][id.x];
  c.at[id.y][id.x] = sum;
}
