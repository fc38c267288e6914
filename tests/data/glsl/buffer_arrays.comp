#version 450
// An array of buffers of open size, chosen by a constant and at run time.
layout(local_size_x = 2) in;
layout(std430, binding = 0) buffer Many { int head; int v[]; } many[3];
layout(std430, binding = 1) buffer Out { int v[]; } result;

void main() {
  uint i = gl_LocalInvocationIndex;
  many[0].v[1] = 1;
  many[1].v[1] = 2;
  many[2].v[1] = 3;
  many[i + 1].head = 40;
  result.v[i] = many[i].v[1] + many[0].v[1] * 10 + many[2].head;
  many[0].v[1] = 0;
  many[1].v[1] = 0;
  many[2].v[1] = 0;
  many[i + 1].head = 0;
}
