#version 450
// Specialization constants as the size of a group, as the length of an array and in expressions.
layout(local_size_x = 4, local_size_x_id = 0) in;
layout(constant_id = 1) const int TAPS = 3;
layout(constant_id = 2) const bool NEGATES = true;
const int LENGTH = TAPS * 2 - (NEGATES ? 1 : 0);
const int BIAS = (TAPS << 3) % 7 + int(gl_WorkGroupSize.x / 2u);
layout(std430, binding = 0) buffer Source { int at[]; } source;
layout(std430, binding = 1) buffer Sums { int at[]; } sums;

void main() {
  int i = int(gl_GlobalInvocationID.x), window[LENGTH], sum = BIAS;
  for (int k = 0; k < LENGTH; k++) window[k] = source.at[i + k];
  for (int k = 0; k < window.length(); k++) sum += window[LENGTH - 1 - k] * k;
  sums.at[i] = NEGATES ? -sum : sum;
}
