#version 450
// The bit functions whose result differs in signedness from their operand.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Words { uint at[]; } words;
layout(std430, binding = 1) buffer Scans { ivec4 at[]; } scans;

void main() {
  uint i = gl_GlobalInvocationID.x, word = words.at[i];
  scans.at[i] = ivec4(findMSB(word), findMSB(int(word)), findLSB(word), bitCount(word));
}
