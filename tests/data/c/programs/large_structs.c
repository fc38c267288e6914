// Parameters that point to structs of more than 8 KB.
#include <stdint.h>
#include <string.h>

struct context { uint8_t mode; uint64_t total; uint16_t history[5000]; uint8_t text[37]; uint32_t used; };
struct layer { float bias[3], weights[2100]; };
struct image { struct { uint8_t r, g, b; } pixels[3000]; };

float top(struct context *context, const struct layer layers[2], struct image *image, uint16_t at,
          const uint8_t data[8]) {
    at %= 2100;
    memcpy(context->text + at % 29, data, at % 9);
    context->history[2 * at] += context->mode++;
    context->total = context->total << 7 ^ context->history[at];
    context->used += at % 9;
    image->pixels[at].g ^= context->text[at % 37];
    return layers[at & 1].weights[at] + layers[1].bias[at % 3];
}

int main(void) {
    static struct context context = {3, 1ull << 50, {5, 6, 7}};
    static struct layer layers[2] = {{{1}, {0.5f}}, {{2, 3, 4}, {[1] = 8, [2099] = -1}}};
    static struct image image;
    static const uint16_t places[] = {0, 1, 8, 2099, 1234};
    for (int i = 0; i < 5; i++) top(&context, layers, &image, places[i], (const uint8_t *)"abcdefgh");
}
