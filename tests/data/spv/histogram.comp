#version 450
// Atomic operations, with and without a use of the old value.
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer Pixels { uint at[]; } pixels;
layout(std430, binding = 1) buffer Totals { uint bins[4]; uint least, most, parity, first, last, tickets; } totals;
layout(std430, binding = 2) writeonly buffer Order { uint at[]; } order;

void main() {
  uint i = gl_GlobalInvocationID.x, pixel = pixels.at[i];
  atomicAdd(totals.bins[pixel >> 6], 1u);
  atomicMin(totals.least, pixel);
  atomicMax(totals.most, pixel);
  atomicXor(totals.parity, pixel);
  atomicCompSwap(totals.first, 999u, pixel);
  memoryBarrierBuffer();
  order.at[atomicAdd(totals.tickets, 1u)] = atomicExchange(totals.last, pixel);
}
