// Sparse matrix (CSR) times vector.
void top(const int col[1024], const int val[1024], const int x[64], int y[64], const int row[65]) {
    for (int i = 0; i < 64; i++) {
        int sum = 0;
        for (int k = row[i]; k < row[i + 1]; k++) sum += val[k] * x[col[k]];
        y[i] = sum;
    }
}
