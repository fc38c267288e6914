#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { vec2 point; float weights[4]; float total; int whole; } data;

void main() {
  float sum = length(data.point);
  float halves[2] = float[](0.5, 0.25);
  for (int i = 0; i < 4; i++) {
    float weight = data.weights[i];
    sum += (weight < 0.0 ? -weight : weight) * halves[i & 1];
  }
  data.total = sum;
  data.whole = int(sum);
}
