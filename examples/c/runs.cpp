// Three tasks that streams join, all running at once: they smooth a signal, find its runs above a
// level, and report the long ones. `main` is the bench.
#include <cstdint>
#include <cstdio>
#include <hls_stream.h>

struct Sample {
  int16_t value;
  bool last;
};

// A length of 0 ends a frame.
struct Run {
  uint16_t start, length;
};

template <int TAPS> static void smooth(hls::stream<Sample> &in, hls::stream<Sample> &out) {
  int16_t window[TAPS] = {};
  for (bool last = false; !last;) {
#pragma HLS pipeline II=1
    Sample sample = in.read();
    int32_t sum = sample.value;
    for (int k = TAPS - 1; k > 0; k--)
      sum += window[k] = window[k - 1];
    window[0] = sample.value;
    last = sample.last;
    out.write({int16_t(sum / TAPS), last});
  }
}

static void find_runs(hls::stream<Sample> &in, hls::stream<Run> &out, int16_t level) {
  uint16_t position = 0, length = 0;
  for (bool last = false; !last; position++) {
    Sample sample = in.read();
    last = sample.last;
    bool goes_on = sample.value > level && !last;
    if (!goes_on && length > 0)
      out.write({uint16_t(position - length), length});
    length = goes_on ? length + 1 : 0;
  }
  out.write({position, 0});
}

static void keep_long(hls::stream<Run> &in, hls::stream<Run> &out) {
  Run run;
  do {
    in >> run;
    if (run.length == 0 || run.length >= 4)
      out << run;
  } while (run.length > 0);
}

void top(hls::stream<Sample> &samples, hls::stream<Run> &runs, int16_t level) {
#pragma HLS dataflow
  hls::stream<Sample> smoothed;
  hls::stream<Run> all_runs;
#pragma HLS stream variable=all_runs depth=4
  smooth<4>(samples, smoothed);
  find_runs(smoothed, all_runs, level);
  keep_long(all_runs, runs);
}

int main() {
  hls::stream<Sample> samples;
  hls::stream<Run> runs;
  for (int frame = 1; frame <= 2; frame++) {
    for (int n = 0; n < 200; n++)
      samples.write({int16_t(n * n * frame % 97), n == 199});
    top(samples, runs, 50);
  }
  for (Run run; runs.read_nb(run);)
    std::printf("%d samples from %d\n", run.length, run.start);
}
