// The driver for amplify.c. It needs the header that `shakedown build --header` writes.
#include <stdint.h>
#include <string.h>

#include "amplify.c"
#include "amplify.h"

// What a board supplies. On hardware the first two are volatile accesses to the registers.
struct board {
  uint32_t (*read)(uint32_t offset);
  void (*write)(uint32_t offset, uint32_t word);
  void (*wait_for_interrupt)(void);
  // Uncached memory that the circuit reaches too, and its address as the circuit sees it.
  void *memory;
  uint32_t bus_address;
};

struct buffers {
  int16_t samples[SAMPLES];
  int32_t scaled[SAMPLES];
};

static uint32_t on_bus(const struct board *board, const void *buffer) {
  return board->bus_address + (uint32_t)((const char *)buffer - (const char *)board->memory);
}

// Gives 0 if the circuit agrees with the same function on the processor, 1 if it does not, and 2 if
// the memory answered with an error.
int run(const struct board *board, int16_t gain) {
  struct buffers *shared = board->memory;
  for (int i = 0; i < SAMPLES; i++)
    shared->samples[i] = (int16_t)(i * i % 4001 - 2000);

  board->write(AMPLIFY_BASE_samples, on_bus(board, shared->samples));
  board->write(AMPLIFY_BASE_scaled, on_bus(board, shared->scaled));
  board->write(AMPLIFY_ARGUMENT_gain, (uint32_t)gain);
  board->write(AMPLIFY_INTERRUPT, AMPLIFY_INTERRUPT_ENABLE);
  board->write(AMPLIFY_CONTROL, AMPLIFY_CONTROL_START);
  board->wait_for_interrupt();
  uint32_t status = board->read(AMPLIFY_CONTROL);
  board->write(AMPLIFY_CONTROL, AMPLIFY_CONTROL_DONE);
  if (status & AMPLIFY_CONTROL_ERROR)
    return 2;

  int32_t expected[SAMPLES];
  int32_t peak = amplify(shared->samples, gain, expected);
  return (int32_t)board->read(AMPLIFY_RESULT_result) != peak ||
         memcmp(shared->scaled, expected, sizeof expected) != 0;
}
