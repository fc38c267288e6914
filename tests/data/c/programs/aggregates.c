// Structs, unions, bit fields and enums, by value and in memory.
#include <stdbool.h>
#include <stdint.h>

enum kind { EMPTY, SMALL = 3, LARGE = 200 };
struct flags { unsigned mode : 3; signed offset : 7; bool seen : 1; unsigned long long wide : 37; };
struct __attribute__((packed)) header { uint8_t tag; uint32_t length; uint16_t sum; };
union view { float real; uint32_t word; uint16_t halves[2]; uint8_t bytes[4]; };
struct entry { short key; char mark; struct flags flags; union view view; };

static struct entry table[5] = {{7, 'a', {1, -5, true, 99}, {1.5f}}, [3] = {.key = -2}};

static struct entry merged(struct entry a, const struct entry *b) {
    a.flags.offset = (a.flags.offset + b->flags.offset) / 2;
    a.flags.wide ^= b->flags.wide << 3;
    a.view.bytes[a.flags.mode & 3] ^= b->mark;
    return a;
}

struct header top(struct flags given, uint32_t word, uint8_t slot, struct header log[3]) {
    struct entry fresh = {(short)word, (char)slot, given, {.word = word}};
    struct entry *old = &table[slot % 5];
    *old = merged(fresh, old);
    enum kind kind = old->flags.seen ? LARGE : old->key > 0 ? SMALL : EMPTY;
    log[slot % 3].length ^= old->view.halves[slot >> 7];
    return (struct header){kind, (uint32_t)(old->flags.wide >> 5), old->flags.offset};
}
