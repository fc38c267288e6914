// The Adler-32 checksum. With no `main`, `shakedown check` compares it natively on random inputs.
#include <stdint.h>

#define MODULUS 65521

uint32_t adler(const uint8_t bytes[256], unsigned length) {
  uint32_t low = 1, high = 0;
  for (const uint8_t *end = bytes + length; bytes != end; bytes++) {
    low += *bytes;
    low -= low >= MODULUS ? MODULUS : 0;
    high += low;
    high -= high >= MODULUS ? MODULUS : 0;
  }
  return high << 16 | low;
}
