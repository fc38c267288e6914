#include <hls_stream.h>

// Only the second of the three tasks has any use for DSP blocks.
void top(const short a[256], const short h[8], unsigned b[256]) {
  hls::stream<short> samples;
  hls::stream<unsigned> sums;
  for (int i = 0; i < 256; i++) samples << a[i];
  short history[8] = {};
  for (int i = 0; i < 256; i++) {
    for (int k = 7; k > 0; k--) history[k] = history[k - 1];
    history[0] = samples.read();
    unsigned sum = 0;
    for (int k = 0; k < 8; k++) sum += history[k] * h[k];
    sums << sum;
  }
  for (int i = 0; i < 256; i++) b[i] = sums.read();
}
