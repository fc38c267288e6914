#version 450
// Packed colors, and steps on floats.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Image { uint at[]; } image;
layout(std430, binding = 1) buffer Levels { uint at[]; } levels;

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 color = unpackUnorm4x8(image.at[i]);
  image.at[i] = packUnorm4x8(vec4(1.0 - color.bgr, color.a));
  levels.at[i] = packSnorm2x16(vec2(-step(0.5, color.a), smoothstep(1.0, 3.0, float(i) + 0.5)));
}
