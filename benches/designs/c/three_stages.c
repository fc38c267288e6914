// Three loops joined by two local arrays of 256.
static void produce(const int in[256], int out[256]) {
    for (int i = 0; i < 256; i++) out[i] = in[i] + 1;
}

static void filter(const int in[256], int out[256]) {
    for (int i = 0; i < 256; i++) out[i] = in[i] ^ in[i] >> 3;
}

static void consume(const int in[256], int out[256]) {
    for (int i = 0; i < 256; i++) out[i] = in[i] - 7;
}

void top(const int in[256], int out[256]) {
    int raised[256], mixed[256];
    produce(in, raised);
    filter(raised, mixed);
    consume(mixed, out);
}
