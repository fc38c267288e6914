#version 450
// The usual guard on the id, a short-circuit condition, and a float sum.
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { uint count; } push;
layout(std430, binding = 0) readonly buffer Source { float at[]; } source;
layout(std430, binding = 1) writeonly buffer Target { float at[]; } target;

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= push.count) return;
  float sum = 2.0 * source.at[i];
  if (i > 0 && source.at[i - 1] > 0.0) sum += source.at[i - 1];
  if (i + 1 == push.count || source.at[i + 1] < 0.0) sum -= 0.25;
  target.at[i] = max(sum, -4.0);
}
