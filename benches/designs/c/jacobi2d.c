// Four double sweeps of a five-point average over 32 x 32.
static void sweep(const int in[32][32], int out[32][32]) {
    for (int i = 1; i < 31; i++)
        for (int j = 1; j < 31; j++)
            out[i][j] = (in[i][j] + in[i][j - 1] + in[i][j + 1] + in[i + 1][j] + in[i - 1][j]) / 5;
}

void top(int a[32][32], int b[32][32]) {
    for (int step = 0; step < 4; step++) {
        sweep(a, b);
        sweep(b, a);
    }
}
