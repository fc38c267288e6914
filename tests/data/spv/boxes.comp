#version 450
// `any`, `all`, and comparisons of whole vectors. The blocks have no instance names.
layout(local_size_x = 1) in;
layout(push_constant) uniform Query { ivec2 point; };
layout(std430, set = 1, binding = 3) buffer Boxes { ivec4 boxes[]; };
layout(std430, binding = 0) buffer Kinds { int kinds[]; };

void main() {
  ivec4 box = boxes[gl_GlobalInvocationID.x];
  bool inside = all(greaterThanEqual(point, box.xy)) && all(lessThanEqual(point, box.zw));
  bool far = any(greaterThan(box, ivec4(8)));
  kinds[gl_GlobalInvocationID.x] = int(inside) + 2 * int(far) + 4 * int(box.xy == box.zw) + 8 * int(box.xy != ivec2(0));
}
