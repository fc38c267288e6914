// CRC-32 of 128 bytes, a bit at a time.
unsigned top(const unsigned char data[128]) {
    unsigned crc = ~0u;
    for (int i = 0; i < 128; i++) {
        crc ^= data[i];
        for (int k = 0; k < 8; k++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    }
    return ~crc;
}
