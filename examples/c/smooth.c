// A filter beside its test bench. `shakedown check` gives the circuit the calls that `main` makes.
#include <stdio.h>

#ifndef SAMPLES
#define SAMPLES 64
#endif
#define TAPS 5

// The last samples of one block are the history of the next.
void smooth(const short in[SAMPLES], short out[SAMPLES]) {
  static const short weights[TAPS] = {1, 4, 6, 4, 1};
  static short history[TAPS];
  for (int n = 0; n < SAMPLES; n++) {
    for (int k = TAPS - 1; k > 0; k--)
      history[k] = history[k - 1];
    history[0] = in[n];
    int sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += weights[k] * history[k];
    out[n] = sum >> 4;
  }
}

int main(void) {
  short in[SAMPLES], out[SAMPLES] = {0};
  for (int block = 0; block < 3; block++) {
    for (int n = 0; n < SAMPLES; n++)
      in[n] = (n & 8 ? 1000 : -1000) * (block + 1);
    smooth(in, out);
    printf("block %d ends at %d\n", block, out[SAMPLES - 1]);
  }
  return 0;
}
