#version 450
// Local arrays of structs, inout arguments, and a global that starts afresh in each invocation.
struct Item { int key; ivec2 span; };
layout(std430, binding = 0) buffer B { int keys[3]; int best[6]; } b;
int calls = 5;

void keep_better(inout Item best, Item other) {
  calls++;
  if (other.key > best.key) best = other;
}

void main() {
  int id = int(gl_GlobalInvocationID.x);
  Item items[3];
  for (int i = 0; i < 3; i++) items[i] = Item(b.keys[i] * (1 - 2 * id), ivec2(i, 10 * i));
  Item best = items[0];
  for (int i = 1; i < 3; i++) keep_better(best, items[i]);
  b.best[3 * id] = best.key;
  b.best[3 * id + 1] = best.span.y;
  b.best[3 * id + 2] = calls;
}
