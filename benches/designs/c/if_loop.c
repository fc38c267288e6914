// Sums the squares of the differences that are positive.
int top(const int a[1000], const int b[1000]) {
    int sum = 0;
    for (long i = 0; i < 1000; i++) {
        int difference = (unsigned)a[i] - b[i];
        if (difference > 0) sum += difference * difference;
    }
    return sum;
}
