#version 450
// Shared variables keep their values from one invocation to the next.
layout(local_size_x = 6) in;
layout(std430, binding = 0) buffer B { uint at[6]; } b;
shared uint counts[4];
shared uint total;

void main() {
  uint i = gl_LocalInvocationIndex;
  uint bin = b.at[i] & 3u;
  counts[bin] += 1u;
  total += b.at[i];
  b.at[i] = 100u * counts[bin] + total;
}
