// Words read as bytes and bytes as words, and the `mem` functions with run-time lengths.
#include <stdint.h>
#include <string.h>

uint64_t top(uint32_t words[8], uint8_t bytes[24], uint8_t from, uint8_t to, uint8_t length) {
    uint8_t *raw = (uint8_t *)words;
    uint16_t halves[12];
    uint64_t wide;
    from %= 8, to %= 8, length %= 13;
    memcpy(halves, bytes, sizeof halves);
    memcpy(&wide, raw + from, sizeof wide);
    memmove(raw + to, raw + from, length);
    memmove(bytes + from, bytes + to, length);
    memset(halves + to, from, length & 6);
    memcpy(words + 5, halves + 1, length % 4 * sizeof *words);
    raw[31 - from] ^= halves[to] >> 4;
    int order = memcmp(raw, bytes, length & 1);
    return wide + (order > 0) - (order < 0) + 4 * (memcmp(halves, bytes, length) == 0);
}
