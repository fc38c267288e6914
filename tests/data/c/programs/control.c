// `switch` with fall-through, `goto` into and out of loops, and statics.
unsigned top(unsigned char count, unsigned seed, const unsigned char data[16]) {
    static unsigned calls, history[4];
    unsigned sum = history[calls++ & 3], at = 0, left = count % 16 + 1, rounds = (left + 3) / 4;
    switch (left % 4) {
    case 0: do { sum += data[at++];
    case 3:      sum ^= data[at++] << 3;
    case 2:      sum -= data[at++];
    case 1:      sum = sum * 3 + data[at++];
            } while (--rounds);
    }
    at = seed & 7;
    if (seed & 8) goto middle;
    for (; at < 16; at++) {
        if (data[at] == 0) continue;
        sum += data[at];
    middle:
        for (unsigned bit = 1; bit < 256; bit <<= 1)
            if ((data[at] & bit) && (sum & 31) == 7) goto out;
        switch (data[at] % 11) {
        case 0 ... 3: sum++; break;
        case 7: return ~sum;
        case 9: sum >>= 1;
        default: sum ^= 0x55;
        }
    }
out:
    return history[seed >> 30] = sum;
}
