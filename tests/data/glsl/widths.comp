#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Members of 8, 16 and 64 bits in a memory of 32-bit words, and a do-while loop.
layout(std430, binding = 0) buffer B { int64_t sum; int at[4]; uint8_t bytes[4]; int16_t shorts[2]; } b;

void main() {
  int64_t s = b.sum;
  int i = 0;
  do {
    s += int64_t(b.at[i]) * b.at[i] + b.bytes[i];
    i++;
  } while (i < 4);
  b.sum = s;
  b.bytes[b.at[0]] = uint8_t(s);
  b.shorts[1] = int16_t(s);
}
