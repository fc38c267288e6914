// A three-point smoothing filter.
void top(int out[1024], const int in[1024]) {
    for (int i = 1; i < 1023; i++) out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) >> 2;
}
