// C = A B, for 16 x 16 matrices with flattened addresses.
void top(const int a[256], const int b[256], int c[256]) {
    for (int i = 0; i < 16; i++)
        for (int j = 0; j < 16; j++) {
            int sum = 0;
            for (int k = 0; k < 16; k++) sum += a[i * 16 + k] * b[k * 16 + j];
            c[i * 16 + j] = sum;
        }
}
