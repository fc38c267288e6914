// A filter of 24 taps over one block of samples. The caller chooses the weights.
#define TAPS 24
#define BLOCK 256

void filter(const signed char weights[TAPS], const signed char in[BLOCK], int out[BLOCK]) {
  static signed char history[TAPS];
  for (int n = 0; n < BLOCK; n++) {
    for (int k = TAPS - 1; k > 0; k--)
      history[k] = history[k - 1];
    history[0] = in[n];
    int sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += weights[k] * history[k];
    out[n] = sum;
  }
}

// The test bench: a moving average must settle at the height of a step.
int main(void) {
  signed char weights[TAPS], in[BLOCK];
  int out[BLOCK] = {0};
  for (int k = 0; k < TAPS; k++)
    weights[k] = 1;
  for (int n = 0; n < BLOCK; n++)
    in[n] = n < 100 ? -20 : 50;
  filter(weights, in, out);
  return out[BLOCK - 1] != 50 * TAPS;
}
