// Counts a pattern of 4 in a text of 2,048. The inner while mostly runs zero times.
int top(const char pattern[4], const char text[2048], int border[4]) {
    int matched = 0, count = 0;
    border[0] = 0;
    for (int i = 1; i < 4; i++) {
        while (matched > 0 && pattern[matched] != pattern[i]) matched = border[matched - 1];
        if (pattern[matched] == pattern[i]) matched++;
        border[i] = matched;
    }
    matched = 0;
    for (int i = 0; i < 2048; i++) {
        while (matched > 0 && pattern[matched] != text[i]) matched = border[matched - 1];
        if (pattern[matched] == text[i]) matched++;
        if (matched >= 4) count++, matched = border[matched - 1];
    }
    return count;
}
