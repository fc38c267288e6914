// y = A^T (A x), 32 x 32.
void top(const int a[32][32], const int x[32], int y[32], int ax[32]) {
    for (int i = 0; i < 32; i++) y[i] = 0;
    for (int i = 0; i < 32; i++) {
        ax[i] = 0;
        for (int j = 0; j < 32; j++) ax[i] += a[i][j] * x[j];
        for (int j = 0; j < 32; j++) y[j] += a[i][j] * ax[i];
    }
}
