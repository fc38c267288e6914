#version 450
// A constant table, and a table of structs.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Message { uint words[2]; uint crc; } message;

struct Mask { uint bits; bool applies; };
const Mask MASKS[2] = Mask[](Mask(0xffffffffu, true), Mask(0x1234u, false));
const uint NIBBLES[16] = uint[](
  0x00000000u, 0x1db71064u, 0x3b6e20c8u, 0x26d930acu, 0x76dc4190u, 0x6b6b51f4u, 0x4db26158u, 0x5005713cu,
  0xedb88320u, 0xf00f9344u, 0xd6d6a3e8u, 0xcb61b38cu, 0x9b64c2b0u, 0x86d3d2d4u, 0xa00ae278u, 0xbdbdf21cu);

void main() {
  uint crc = ~0u;
  for (int i = 0; i < 16; i++) {
    crc = NIBBLES[(crc ^ bitfieldExtract(message.words[i / 8], i % 8 * 4, 4)) & 15u] ^ crc >> 4;
  }
  for (int i = 0; i < 2; i++) {
    if (MASKS[i].applies) crc ^= MASKS[i].bits;
  }
  message.crc = crc;
}
