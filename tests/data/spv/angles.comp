#version 450
// The float functions that are written with others, each rounded to thousandths.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Words { int at[8]; } words;

int thousandths(float x) { return int(round(1000.0 * x)); }

void main() {
  float x = float(words.at[0]) / 4.0, y = float(words.at[1]) / 4.0, whole;
  words.at[0] = thousandths(atan(x, y));
  words.at[1] = thousandths(modf(y, whole));
  words.at[2] = int(whole);
  vec2 ray = vec2(x, -0.5), normal = faceforward(vec2(0, -1), ray, vec2(0, -1));
  vec2 bent = refract(ray, normal, 0.5);
  words.at[3] = thousandths(bent.x);
  words.at[4] = thousandths(bent.y);
  words.at[5] = int(unpackDouble2x32(double(y)).y >> 20);
}
