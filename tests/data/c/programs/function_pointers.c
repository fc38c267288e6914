// Calls through a table, a struct member and a parameter.
typedef unsigned (*step)(unsigned, unsigned char *);

static unsigned add(unsigned x, unsigned char *cell) { return x + *cell; }
static unsigned swap(unsigned x, unsigned char *cell) { unsigned old = *cell; *cell = x; return x << 8 | old; }
static unsigned halve(unsigned x, unsigned char *cell) { while (x > *cell) x /= 2; return x; }

static const step steps[] = {add, swap, halve, 0};
static struct { step last; unsigned char cell; } state = {add, 3};

__attribute__((noinline)) static unsigned twice(step f, unsigned x, unsigned char *cell) {
    return f(f(x, cell), cell);
}

unsigned top(unsigned x, unsigned char code[6]) {
    for (int i = 0; i < 6; i++) {
        step next = steps[code[i] % 4];
        x = next ? next(x, &code[5 - i]) : twice(state.last, x, &state.cell);
        if (next) state.last = next;
    }
    return x;
}
