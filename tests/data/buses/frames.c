// Three kinds of state that last from call to call, and a table that is only read.
#include <stdint.h>

static const uint8_t weights[40] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4,
                                    6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5, 0, 2, 8, 8, 4, 1, 9, 7};
static uint8_t calls = 10;
static uint8_t sums[40];
static uint8_t last[40] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

void frames(const uint8_t samples[40], uint8_t mixed[40]) {
  calls++;
  for (int i = 0; i < 40; i++) {
    uint8_t sample = samples[i];
    sums[i] += sample;
    mixed[i] = sums[i] + last[i] + weights[i] + calls;
    last[i] = sample;
  }
}
