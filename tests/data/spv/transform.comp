#version 450
// Matrices in a uniform buffer, by columns and by rows, and one that is never read.
layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Scene {
  mat4 model;
  layout(row_major) mat2x3 screen;
  mat2 unused;
  int pick;
} scene;
layout(std430, binding = 1) buffer Points { vec4 at[]; } points;

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 moved = scene.model * points.at[i];
  float picked = scene.model[scene.pick].y + scene.screen[scene.pick - 2][1];
  points.at[i] = vec4(moved.xyz * scene.screen, scene.screen[1][scene.pick], picked) + 0.5;
}
