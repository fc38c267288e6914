#version 450
// Swizzles, dynamic lanes and the GL ops. k fills the gap after an ivec3.
layout(std430, binding = 0) buffer B { ivec4 a; ivec4 b; ivec3 c; int k; ivec4 r[4]; } b;

void main() {
  ivec4 v = b.a + b.b.wzyx * 2;
  v.yw = v.wy;
  v[b.k] = 7;
  b.r[0] = v;
  b.r[1] = clamp(abs(b.a), ivec4(1), ivec4(5)) + sign(b.b);
  b.r[2] = mix(b.a, b.b, lessThan(b.a, b.b));
  b.r[3] = ivec4(min(b.c, ivec3(2)), (b.a + b.b)[b.k]);
}
