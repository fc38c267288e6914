#version 450
// One struct type in a buffer, in variables and as a parameter.
layout(local_size_x = 1) in;
struct Particle { ivec2 place, speed; int bounces; };
layout(std430, binding = 0) buffer Swarm { Particle at[]; } swarm;

void bounce(inout Particle p) {
  p.place.y = -p.place.y;
  p.speed.y *= -1;
  p.bounces++;
}

Particle moved(Particle p) {
  p.place += p.speed;
  if (p.place.y < 0) bounce(p);
  return Particle(p.place, p.speed - ivec2(0, 1), p.bounces);
}

void main() {
  swarm.at[gl_GlobalInvocationID.x] = moved(swarm.at[gl_GlobalInvocationID.x]);
}
