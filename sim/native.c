// Linked into the natively compiled source. It records the calls that the program makes of the top,
// or makes the calls of a script in the program's place. `src/clang/native/trace.rs` reads the trace.

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// A call's frame holds the result and then each argument. A slot that is indirect holds a pointer
// to its bytes, or to so many streams, whose tokens have that many bytes.
struct slot {
  uint64_t offset, bytes, is_indirect, streams;
};
// As `include/hls_stream.h` lays it out.
struct stream {
  char *tokens;
  size_t first, end, capacity;
  const char *name;
};
struct global {
  const char *address;
  uint64_t bytes;
};

// The wrapper around the top defines these.
extern const struct slot __shakedown_slots[];
extern const struct global __shakedown_globals[];
extern const uint64_t __shakedown_slot_count, __shakedown_global_count, __shakedown_frame_bytes;
void __shakedown_call(char *frame);

enum { ENTERED, VALUE, CHANGED_GLOBAL, UNDEFINED, MADE_NAN, RETURNED, PASSED, FULL };
enum { LOADS = 1, SHOWS = 2 };
enum { PAGE = 4096, BROKEN = 125, MOST_CALLS = 10000, MOST_BYTES = 32 << 20, STACK_BYTES = 256 << 20 };
// A program that sleeps or waits gets so many times its processor time.
enum { PATIENCE = 12 };

static int trace, depth, has_said_undefined;
static uint64_t calls, traced_bytes;
// Of each global, as the last call left it.
static uint64_t *digests;
// The frame of the call that is under way, and the size of each of its streams as it began.
static char *open_frame;
static uint64_t *sizes;

// An array may be shorter than its parameter says, so what cannot be read counts as zero.
static void put(const void *bytes, uint64_t count) {
  static const char zeros[PAGE];
  traced_bytes += count;
  for (const char *next = bytes; count > 0;) {
    uint64_t in_page = PAGE - (uintptr_t)next % PAGE;
    if (in_page > count) in_page = count;
    ssize_t done = write(trace, next, count);
    if (done <= 0) done = write(trace, next, in_page);
    if (done <= 0) done = write(trace, zeros, in_page);
    if (done <= 0) _exit(BROKEN);
    next += done;
    count -= done;
  }
}

static void record(uint64_t kind, uint64_t first, uint64_t second, const void *bytes, uint64_t count) {
  uint64_t head[] = {kind, first, second, count};
  put(head, sizeof head);
  put(bytes, count);
}

static char *bytes_of(char *frame, uint64_t slot) {
  char *place = frame + __shakedown_slots[slot].offset;
  return __shakedown_slots[slot].is_indirect ? *(char **)place : place;
}

static void show(char *frame, uint64_t slot) {
  char *bytes = bytes_of(frame, slot);
  record(VALUE, slot, (uintptr_t)bytes, bytes, __shakedown_slots[slot].streams ? 0 : __shakedown_slots[slot].bytes);
}

// Notes the size of each stream, and once the call is over, shows the tokens that it has read or written.
static void count_tokens(int is_over) {
  uint64_t *before = sizes;
  for (uint64_t slot = 0; open_frame && slot < __shakedown_slot_count; slot++)
    for (uint64_t i = 0; i < __shakedown_slots[slot].streams; i++, before++) {
      const struct stream *stream = (struct stream *)bytes_of(open_frame, slot) + i;
      if (!bytes_of(open_frame, slot)) continue;
      uint64_t size = stream->end - stream->first, bytes = __shakedown_slots[slot].bytes;
      uint64_t end = size < *before ? stream->first : stream->end;
      uint64_t count = size < *before ? *before - size : size - *before;
      if (is_over && count <= end) record(PASSED, slot, i, stream->tokens + (end - count) * bytes, count * bytes);
      *before = size;
    }
  if (is_over) open_frame = 0;
}

// With the tokens that a call has read, the source can be followed to where that call fails.
static void on_exit_in_call(void) { count_tokens(1); }

static void on_signal(int number) {
  count_tokens(1);
  signal(number, SIG_DFL);
  raise(number);
}

// FNV-1a.
static uint64_t digest(struct global global) {
  uint64_t hash = 0xcbf29ce484222325;
  for (uint64_t i = 0; i < global.bytes; i++) hash = (hash ^ (uint8_t)global.address[i]) * 0x100000001b3;
  return hash;
}

static void remember_globals(void) {
  for (uint64_t i = 0; i < __shakedown_global_count; i++) digests[i] = digest(__shakedown_globals[i]);
}

static void begin_call(char *frame) {
  record(ENTERED, 0, 0, 0, 0);
  open_frame = frame;
  count_tokens(0);
  has_said_undefined = 0;
  feclearexcept(FE_INVALID);
}

static void end_call(void) {
  if (fetestexcept(FE_INVALID)) record(MADE_NAN, 0, 0, 0, 0);
  count_tokens(1);
  record(RETURNED, 0, 0, 0, 0);
}

void __shakedown_enter(char *frame) {
  // The trace is not open yet for a call from a global's initializer.
  if (depth++ > 0 || !digests) return;
  if (calls++ == MOST_CALLS || traced_bytes > MOST_BYTES) {
    record(FULL, 0, 0, 0, 0);
    _exit(0);
  }
  begin_call(frame);
  for (uint64_t slot = 1; slot < __shakedown_slot_count; slot++) show(frame, slot);
  for (uint64_t i = 0; i < __shakedown_global_count; i++)
    if (digests[i] != digest(__shakedown_globals[i])) record(CHANGED_GLOBAL, i, 0, 0, 0);
}

void __shakedown_leave(char *frame) {
  if (--depth > 0 || !digests) return;
  end_call();
  for (uint64_t slot = 0; slot < __shakedown_slot_count; slot++) show(frame, slot);
  remember_globals();
}

static int get(int file, void *bytes, uint64_t count) {
  for (char *next = bytes; count > 0;) {
    ssize_t done = read(file, next, count);
    if (done <= 0) return 0;
    next += done;
    count -= done;
  }
  return 1;
}

static char *allocate(uint64_t bytes) {
  void *block;
  if (posix_memalign(&block, PAGE, bytes + PAGE)) _exit(BROKEN);
  return memset(block, 0, bytes + PAGE);
}

// The script has the number of tokens for each stream, and then those.
static void load(int script, struct slot slot, char *bytes) {
  if (!slot.streams) get(script, bytes, slot.bytes);
  for (struct stream *stream = (struct stream *)bytes; slot.streams > 0; slot.streams--, stream++) {
    uint64_t count = 0;
    get(script, &count, sizeof count);
    *stream = (struct stream){allocate(count * slot.bytes), 0, count, count, 0};
    get(script, stream->tokens, count * slot.bytes);
  }
}

// Each call of the script has a byte of flags for every slot, and then the bytes of those that load.
static void follow(int script) {
  char *frame = allocate(__shakedown_frame_bytes), *flags = allocate(__shakedown_slot_count);
  const struct slot *slots = __shakedown_slots;
  for (uint64_t slot = 0; slot < __shakedown_slot_count; slot++)
    if (slots[slot].is_indirect)
      *(char **)(frame + slots[slot].offset) = allocate(slots[slot].bytes + slots[slot].streams * sizeof(struct stream));
  depth = 1;
  while (get(script, flags, __shakedown_slot_count)) {
    for (uint64_t slot = 0; slot < __shakedown_slot_count; slot++)
      if (flags[slot] & LOADS) load(script, slots[slot], bytes_of(frame, slot));
    begin_call(frame);
    __shakedown_call(frame);
    end_call();
    for (uint64_t slot = 0; slot < __shakedown_slot_count; slot++)
      if (flags[slot] & SHOWS) show(frame, slot);
  }
  _exit(0);
}

// This file is linked last, so that the program's own initializers have run by now.
__attribute__((constructor)) static void start(void) {
  rlim_t seconds = strtoull(getenv("SHAKEDOWN_NATIVE_SECONDS"), 0, 10);
  setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // Local arrays may be as large as a circuit's memories.
  struct rlimit stack;
  if (!getrlimit(RLIMIT_STACK, &stack) && stack.rlim_cur < STACK_BYTES) {
    stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
    setrlimit(RLIMIT_STACK, &stack);
  }
  alarm(PATIENCE * seconds);
  trace = open(getenv("SHAKEDOWN_NATIVE_TRACE"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  uint64_t streams = 0;
  for (uint64_t slot = 0; slot < __shakedown_slot_count; slot++) streams += __shakedown_slots[slot].streams;
  if (streams > 0) {
    static const int endings[] = {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) signal(endings[i], on_signal);
    atexit(on_exit_in_call);
    sizes = (uint64_t *)allocate(streams * sizeof *sizes);
  }
  const char *script = getenv("SHAKEDOWN_NATIVE_SCRIPT");
  if (script) follow(open(script, O_RDONLY));
  digests = (uint64_t *)allocate(__shakedown_global_count * sizeof *digests);
  remember_globals();
}

__attribute__((weak)) int main(void) { return 0; }

// What clang's checks for undefined behaviour call. The data of each starts with its place.
struct place {
  const char *file;
  uint32_t line, column;
};

static void undefined(const struct place *place, uint64_t kind) {
  if (depth == 0 || has_said_undefined++) return;
  const char *file = place->file ? place->file : "";
  record(UNDEFINED, kind, (uint64_t)place->line << 32 | place->column, file, strlen(file));
}

#define HANDLE(check, kind) \
  void __ubsan_handle_##check(const struct place *place) { undefined(place, kind); }
HANDLE(add_overflow, 0)
HANDLE(sub_overflow, 0)
HANDLE(mul_overflow, 0)
HANDLE(negate_overflow, 0)
HANDLE(divrem_overflow, 1)
HANDLE(shift_out_of_bounds, 2)
HANDLE(float_cast_overflow, 3)
HANDLE(out_of_bounds, 4)
HANDLE(invalid_builtin, 5)
HANDLE(load_invalid_value, 6)
