#version 450
// A runtime array, push and specialization constants, and two ids. A third id is never read.
layout(local_size_x = 2) in;
layout(std430, binding = 0) buffer Data { uint bias; uint at[]; } data;
layout(push_constant) uniform Push { uint scale; } push;
layout(constant_id = 0) const uint OFFSET = 3;

uint unused() { return gl_GlobalInvocationID.x; }

void main() {
  uint i = gl_WorkGroupID.x * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
  data.at[i] = data.at[i] * push.scale + data.bias + OFFSET;
}
