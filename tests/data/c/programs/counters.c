// Loops that include their bounds, with no trip, one or the most, and counters that a condition steps.
#include <stdint.h>

static unsigned sweep(uint8_t a[16], int first, int last) {
    unsigned sum = 0;
    for (int i = first; i <= last; i++) sum = sum * 3 + a[i]++;
    for (int i = last; i >= first; i--) sum = sum * 5 + a[i];
    for (int i = first - 20; i <= last - 20; i++) sum = sum * 7 + i;
    for (unsigned i = first; i <= 15; i++) sum = sum * 9 + a[i];
    return sum;
}

unsigned top(uint8_t a[16], uint8_t first, uint8_t last) {
    unsigned sum = sweep(a, first & 15, last & 15);
    for (unsigned n = 0; n < 9; n++) sum ^= sweep(a, n % 3 * 15 / 2, n / 3 * 15 / 2);
    unsigned up = first, down = last, far = 0;
    for (int n = 0; n < 20; n++) {
        if (a[up & 15] & 1) up++;
        if (a[down & 15] & 2) down--;
        if (a[far & 15] & 4) far += last;
        a[n & 15] += 3;
    }
    return sum + (up << 8) + (down << 16) + far;
}
