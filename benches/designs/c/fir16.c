// Sixteen constant taps over a shift register, 256 samples.
static const short taps[16] = {-31, 57, 113, -250, 411, 977, 2011, 4001, 4001, 2011, 977, 411, -250, 113, 57, -31};

void top(const short in[256], int out[256]) {
    short delayed[16] = {0};
    for (int n = 0; n < 256; n++) {
        for (int k = 15; k > 0; k--) delayed[k] = delayed[k - 1];
        delayed[0] = in[n];
        int sum = 0;
        for (int k = 0; k < 16; k++) sum += delayed[k] * taps[k];
        out[n] = sum;
    }
}
