// q = A p and s += A^T r in one sweep.
void top(const int a[32][32], const int p[32], const int r[32], int q[32], int s[32]) {
    for (int i = 0; i < 32; i++) {
        int sum = 0;
        for (int j = 0; j < 32; j++) {
            s[j] += r[i] * a[i][j];
            sum += a[i][j] * p[j];
        }
        q[i] = sum;
    }
}
