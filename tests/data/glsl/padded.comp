#version 450
// std140 pads the elements of an array to 16 bytes, and the padding is left alone.
struct Item { int key; ivec2 span; int tags[2]; };
layout(std140, binding = 0) buffer B { Item items[2]; int pick; } b;

void main() {
  int k = b.pick;
  b.items[1 - k].tags[k] = b.items[k].key + b.items[k].span.y;
  b.items[k].span = b.items[1 - k].span.yx;
}
