// A kernel for a system on chip: its arrays lie in the host's memory, and its gain in a register.
#include <stdint.h>

#define SAMPLES 300

// Gives the largest value that it wrote.
int32_t amplify(const int16_t samples[SAMPLES], int16_t gain, int32_t scaled[SAMPLES]) {
  int32_t peak = INT32_MIN;
  for (int i = 0; i < SAMPLES; i++) {
    int32_t value = samples[i] * gain;
    scaled[i] = value;
    if (value > peak)
      peak = value;
  }
  return peak;
}
