// Global alignment of two strings of 32: a table, then the way back through it.
enum { BOTH, LEFT, UP };

void top(const char a[32], const char b[32], char out_a[64], char out_b[64], int score[1089],
         char way[1089]) {
    for (int x = 0; x < 33; x++) score[x] = -x, way[x] = LEFT;
    for (int y = 0; y < 33; y++) score[y * 33] = -y, way[y * 33] = UP;
    for (int y = 1; y < 33; y++)
        for (int x = 1; x < 33; x++) {
            int both = score[(y - 1) * 33 + x - 1] + (a[x - 1] == b[y - 1] ? 1 : -1);
            int up = score[(y - 1) * 33 + x] - 1, left = score[y * 33 + x - 1] - 1;
            int gap = up > left ? up : left, best = both > gap ? both : gap;
            score[y * 33 + x] = best;
            if (best == left) way[y * 33 + x] = LEFT;
            else if (best == up) way[y * 33 + x] = UP;
            else way[y * 33 + x] = BOTH;
        }
    int x = 32, y = 32, n = 0;
    for (; x > 0 || y > 0; n++)
        if (way[y * 33 + x] == BOTH) out_a[n] = a[--x], out_b[n] = b[--y];
        else if (way[y * 33 + x] == LEFT) out_a[n] = a[--x], out_b[n] = '-';
        else out_a[n] = '-', out_b[n] = b[--y];
    for (; n < 64; n++) out_a[n] = out_b[n] = '_';
}
