// hls::stream<T>: a first-in, first-out channel. `docs/streams.md` has the rules.
//
// Shakedown finds this header by itself. Any other C++11 compiler takes it with -I, and then a stream
// is a queue with room without bound.

#ifndef SHAKEDOWN_HLS_STREAM_H
#define SHAKEDOWN_HLS_STREAM_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <new>

#ifdef __SHAKEDOWN_CIRCUIT__

#pragma clang system_header

// Every call of a member is inlined and stands at its caller's line, with its caller's own stream.
#define SHAKEDOWN_MEMBER __attribute__((always_inline, nodebug))

// The front end knows these by name. The debug information of `type` describes the tokens.
extern "C" {
void __shakedown_stream_read(const void *stream, const void *type, size_t bytes, void *token) noexcept;
void __shakedown_stream_write(const void *stream, const void *type, size_t bytes, const void *token) noexcept;
unsigned __shakedown_stream_size(const void *stream, const void *type, size_t bytes) noexcept;
void __shakedown_stream_close(const void *stream, const void *type, size_t bytes) noexcept;
void __shakedown_stream_depth(const void *stream, const void *type, size_t bytes, size_t depth) noexcept;
}

namespace hls {
namespace detail {

// Only its address matters.
template <class T> class queue {
  static T *type;

protected:
  SHAKEDOWN_MEMBER constexpr explicit queue(const char *) {}
  SHAKEDOWN_MEMBER ~queue() { __shakedown_stream_close(this, &type, sizeof(T)); }
  SHAKEDOWN_MEMBER void reserve(size_t depth) { __shakedown_stream_depth(this, &type, sizeof(T), depth); }

public:
  SHAKEDOWN_MEMBER size_t size() const { return __shakedown_stream_size(this, &type, sizeof(T)); }

  SHAKEDOWN_MEMBER void write(const T &token) {
    __shakedown_stream_write(this, &type, sizeof(T), __builtin_addressof(token));
  }

  SHAKEDOWN_MEMBER T read() {
    // T may have no default constructor.
    alignas(T) char token[sizeof(T)];
    __shakedown_stream_read(this, &type, sizeof(T), token);
    return *reinterpret_cast<T *>(token);
  }
};

template <class T> T *queue<T>::type;

} // namespace detail
} // namespace hls

#else

#define SHAKEDOWN_MEMBER

namespace hls {
namespace detail {

template <class T> class queue {
  // `sim/native.c` knows these members, and finds the tokens that were last read just below `first`.
  T *tokens;
  size_t first, end, capacity;
  const char *name;

  void make_room() {
    size_t count = size(), alignment = alignof(T) < sizeof(void *) ? sizeof(void *) : alignof(T);
    void *room;
    capacity = 2 * count + 16;
    if (posix_memalign(&room, alignment, capacity * sizeof(T))) fail("has run out of memory");
    for (size_t i = 0; i < count; i++) new (static_cast<T *>(room) + i) T(read());
    free(tokens);
    tokens = static_cast<T *>(room);
    first = 0;
    end = count;
  }

  void fail(const char *what) const {
    fprintf(stderr, "hls::stream %s%s%s\n", name ? name : "", name ? " " : "", what);
    abort();
  }

protected:
  constexpr explicit queue(const char *name) : tokens(), first(), end(), capacity(), name(name) {}

  ~queue() {
    while (first < end) tokens[first++].~T();
    free(tokens);
  }

  void reserve(size_t) {}

public:
  size_t size() const { return end - first; }

  void write(const T &token) {
    if (end == capacity) make_room();
    new (tokens + end++) T(token);
  }

  T read() {
    if (first == end) fail("is read while it is empty");
    T token(tokens[first]);
    tokens[first++].~T();
    return token;
  }
};

} // namespace detail
} // namespace hls

#endif

namespace hls {

template <class T, int DEPTH = 0> class stream;

template <class T> class stream<T, 0> : public detail::queue<T> {
public:
  SHAKEDOWN_MEMBER constexpr stream() : detail::queue<T>(nullptr) {}
  SHAKEDOWN_MEMBER constexpr stream(const char *name) : detail::queue<T>(name) {}
  SHAKEDOWN_MEMBER ~stream() {}
  stream(const stream &) = delete;
  stream &operator=(const stream &) = delete;

  using detail::queue<T>::read;
  SHAKEDOWN_MEMBER void read(T &token) { token = read(); }

  SHAKEDOWN_MEMBER stream &operator>>(T &token) {
    token = read();
    return *this;
  }

  SHAKEDOWN_MEMBER stream &operator<<(const T &token) {
    this->write(token);
    return *this;
  }

  SHAKEDOWN_MEMBER bool empty() const { return this->size() == 0; }
  // A write waits for room, so no result depends on how fast the reader is.
  SHAKEDOWN_MEMBER bool full() const { return false; }

  SHAKEDOWN_MEMBER bool read_nb(T &token) {
    if (empty()) return false;
    token = read();
    return true;
  }

  SHAKEDOWN_MEMBER bool write_nb(const T &token) {
    this->write(token);
    return true;
  }
};

// A stream that holds DEPTH tokens in a circuit.
template <class T, int DEPTH> class stream : public stream<T, 0> {
  static_assert(DEPTH > 0, "a stream's depth is positive");

public:
  SHAKEDOWN_MEMBER stream(const char *name = nullptr) : stream<T, 0>(name) { this->reserve(DEPTH); }
  SHAKEDOWN_MEMBER ~stream() {}
};

} // namespace hls

#undef SHAKEDOWN_MEMBER

#endif
