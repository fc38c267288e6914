#version 450
// The functions of matrices.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { mat2 a, inverted, product, outer; mat3 b; float volume; } data;

void main() {
  mat2 a = data.a;
  data.inverted = inverse(a);
  data.product = a * transpose(a) * 3.0;
  data.outer = outerProduct(a[0], a[1]) + a;
  data.volume = determinant(data.b);
}
