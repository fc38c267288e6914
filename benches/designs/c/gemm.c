// C = beta * C + alpha * A * B, 32 x 32.
void top(int alpha, int beta, int c[32][32], const int a[32][32], const int b[32][32]) {
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) c[i][j] *= beta;
        for (int k = 0; k < 32; k++)
            for (int j = 0; j < 32; j++) c[i][j] += alpha * a[i][k] * b[k][j];
    }
}
