#version 450
// A return from inside a loop of a function, and an id of two dimensions.
layout(local_size_x = 4, local_size_y = 2) in;
layout(std430, binding = 0) buffer Image { int at[2][4]; } image;

int escape(ivec2 c) {
  ivec2 z = ivec2(0);
  for (int n = 0; n < 12; ++n) {
    if (z.x * z.x + z.y * z.y > 4 << 16) return n;
    z = (ivec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) >> 8) + c;
  }
  return 12;
}

void main() {
  ivec2 id = ivec2(gl_GlobalInvocationID.xy);
  image.at[id.y][id.x] = escape(id * ivec2(200, 170) - ivec2(450, 0));
}
