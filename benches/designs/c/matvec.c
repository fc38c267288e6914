// y = M v, for a 32 x 32 matrix.
void top(const int m[32][32], const int v[32], int y[32]) {
    for (int i = 0; i < 32; i++) {
        int sum = 0;
        for (int j = 0; j < 32; j++) sum += m[i][j] * v[j];
        y[i] = sum;
    }
}
