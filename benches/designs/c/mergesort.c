// Bottom-up merge sort of 256 words.
static void merge(int a[256], int first, int middle, int last) {
    int both[256];
    for (int i = first; i <= middle; i++) both[i] = a[i];
    for (int j = middle + 1; j <= last; j++) both[middle + 1 + last - j] = a[j];
    for (int k = first, i = first, j = last; k <= last; k++)
        if (both[j] < both[i]) a[k] = both[j--];
        else a[k] = both[i++];
}

void top(int a[256]) {
    for (int run = 1; run < 256; run += run)
        for (int first = 0; first < 256; first += run + run) {
            int last = first + run + run - 1;
            if (last < 256) merge(a, first, first + run - 1, last);
            else merge(a, first, first + run - 1, 255);
        }
}
