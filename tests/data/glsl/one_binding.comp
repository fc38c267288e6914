#version 450
// Three views of one buffer, which is one memory.
layout(local_size_x = 2) in;
layout(std430, binding = 0) buffer Words { int v[]; } words;
layout(std430, binding = 0) buffer Quads { ivec4 v[]; } quads;
layout(std430, binding = 0) buffer Pair { int first; int second; } pair;
layout(std430, set = 1, binding = 0) buffer Out { int v[]; } result;

void main() {
  uint i = gl_LocalInvocationIndex;
  words.v[4 * i + 1] = 7 + int(i);
  pair.first += quads.v[i].y;
  result.v[i] = words.v[0] + pair.second;
}
