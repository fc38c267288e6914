// One output sample of a 1000-tap filter, with pointers that walk.
int top(const int x[1000], const int h[1000]) {
    int sum = 0;
    for (const int *sample = x + 1000; sample != x;) sum += *--sample * *h++;
    return sum;
}
