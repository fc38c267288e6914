// Pointers that walk, are compared, subtracted, chosen at run time and kept in memory.
#include <stddef.h>
#include <stdint.h>

struct node { struct node *next; const short *value; };
static struct node pool[6];
static short fallback = -9;

static const short *largest(const short *from, const short *to) {
    const short *best = from;
    while (++from < to)
        if (*from > *best) best = from;
    return best;
}

static void push(struct node **list, struct node *node) {
    while (*list && *(*list)->value < *node->value) list = &(*list)->next;
    node->next = *list;
    *list = node;
}

long top(const short a[8], const short b[4], uint8_t pick, int out[6]) {
    const short *rows[3] = {a, b, a + 4};
    struct node *list = NULL;
    for (int i = 0; i < 6; i++) {
        const short *row = rows[(pick + i) % 3];
        pool[i].value = pick >> i & 1 ? largest(row, row + 4) : i == 2 ? &fallback : row + i % 4;
        push(&list, pool + i);
    }
    int *end = out + 6;
    for (struct node *node = list; node; node = node->next) *--end = *node->value * (node - pool);
    fallback += pick;
    return (largest(a, a + 8) - a) * 100 + (list->value == &fallback);
}
