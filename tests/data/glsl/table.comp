#version 450
// CRC-32, four bits at a time, from a constant table.
layout(std430, binding = 0) buffer B { uint crc; uint bytes[9]; } b;
const uint TABLE[16] = uint[](
  0x00000000u, 0x1db71064u, 0x3b6e20c8u, 0x26d930acu, 0x76dc4190u, 0x6b6b51f4u, 0x4db26158u, 0x5005713cu,
  0xedb88320u, 0xf00f9344u, 0xd6d6a3e8u, 0xcb61b38cu, 0x9b64c2b0u, 0x86d3d2d4u, 0xa00ae278u, 0xbdbdf21cu);

void main() {
  uint crc = ~0u;
  for (int i = 0; i < 9; i++) {
    crc ^= b.bytes[i];
    crc = TABLE[crc & 15u] ^ crc >> 4;
    crc = TABLE[crc & 15u] ^ crc >> 4;
  }
  b.crc = ~crc;
}
