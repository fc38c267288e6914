#version 450
// Integers of 64 bits, and a product in two words.
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Seeds { uint64_t at[]; } seeds;

void main() {
  uint64_t z = seeds.at[gl_GlobalInvocationID.x] + 0x9e3779b97f4a7c15ul;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
  uvec2 halves = unpackUint2x32(z), product;
  umulExtended(halves.x, halves.y, product.y, product.x);
  seeds.at[gl_GlobalInvocationID.x] = z ^ packUint2x32(product);
}
