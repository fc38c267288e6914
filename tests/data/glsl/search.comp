#version 450
// Returns from inside a loop inside a called function.
layout(std430, binding = 0) buffer B { int sorted[8]; int keys[4]; } b;

int find(int key) {
  int low = 0;
  int high = 8;
  while (low < high) {
    int middle = (low + high) >> 1;
    int found = b.sorted[middle];
    if (found == key) return middle;
    if (found < key) low = middle + 1; else high = middle;
  }
  return -1;
}

void main() { b.keys[gl_GlobalInvocationID.x] = find(b.keys[gl_GlobalInvocationID.x]); }
