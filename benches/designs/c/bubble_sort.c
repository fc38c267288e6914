// Sorts 32 words in place.
void top(int a[32]) {
    for (int i = 0; i < 31; i++)
        for (int j = 0; j < 31 - i; j++)
            if (a[j] > a[j + 1]) {
                int larger = a[j];
                a[j] = a[j + 1];
                a[j + 1] = larger;
            }
}
