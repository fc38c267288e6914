// hls::stream<T>: a first-in, first-out channel. `docs/guides/streams.md` has the rules.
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
template <class Token> class queue {
  static Token *type;

protected:
  SHAKEDOWN_MEMBER constexpr explicit queue(const char *) {}
  SHAKEDOWN_MEMBER ~queue() { __shakedown_stream_close(this, &type, sizeof(Token)); }
  SHAKEDOWN_MEMBER void reserve(size_t depth) { __shakedown_stream_depth(this, &type, sizeof(Token), depth); }

public:
  SHAKEDOWN_MEMBER size_t size() const { return __shakedown_stream_size(this, &type, sizeof(Token)); }

  SHAKEDOWN_MEMBER void write(const Token &token) {
    __shakedown_stream_write(this, &type, sizeof(Token), __builtin_addressof(token));
  }

  SHAKEDOWN_MEMBER Token read() {
    // Token may have no default constructor.
    alignas(Token) char token[sizeof(Token)];
    __shakedown_stream_read(this, &type, sizeof(Token), token);
    return *reinterpret_cast<Token *>(token);
  }
};

template <class Token> Token *queue<Token>::type;

} // namespace detail
} // namespace hls

#else

#define SHAKEDOWN_MEMBER

namespace hls {
namespace detail {

template <class Token> class queue {
  // `sim/native.c` knows these members, and finds the tokens that were last read just below `first`.
  Token *tokens;
  size_t first, end, capacity;
  const char *name;

  void make_room() {
    size_t count = size(), alignment = alignof(Token) < sizeof(void *) ? sizeof(void *) : alignof(Token);
    void *room;
    capacity = 2 * count + 16;
    if (posix_memalign(&room, alignment, capacity * sizeof(Token))) fail("has run out of memory");
    for (size_t i = 0; i < count; i++) new (static_cast<Token *>(room) + i) Token(read());
    free(tokens);
    tokens = static_cast<Token *>(room);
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
    while (first < end) tokens[first++].~Token();
    free(tokens);
  }

  void reserve(size_t) {}

public:
  size_t size() const { return end - first; }

  void write(const Token &token) {
    if (end == capacity) make_room();
    new (tokens + end++) Token(token);
  }

  Token read() {
    if (first == end) fail("is read while it is empty");
    Token token(tokens[first]);
    tokens[first++].~Token();
    return token;
  }
};

} // namespace detail
} // namespace hls

#endif

namespace hls {

template <class Token, int Depth = 0> class stream;

template <class Token> class stream<Token, 0> : public detail::queue<Token> {
public:
  SHAKEDOWN_MEMBER constexpr stream() : detail::queue<Token>(nullptr) {}
  SHAKEDOWN_MEMBER constexpr stream(const char *name) : detail::queue<Token>(name) {}
  SHAKEDOWN_MEMBER ~stream() {}
  stream(const stream &) = delete;
  stream &operator=(const stream &) = delete;

  using detail::queue<Token>::read;
  SHAKEDOWN_MEMBER void read(Token &token) { token = read(); }

  SHAKEDOWN_MEMBER stream &operator>>(Token &token) {
    token = read();
    return *this;
  }

  SHAKEDOWN_MEMBER stream &operator<<(const Token &token) {
    this->write(token);
    return *this;
  }

  SHAKEDOWN_MEMBER bool empty() const { return this->size() == 0; }
  // A write waits for room, so no result depends on how fast the reader is.
  SHAKEDOWN_MEMBER bool full() const { return false; }

  SHAKEDOWN_MEMBER bool read_nb(Token &token) {
    if (empty()) return false;
    token = read();
    return true;
  }

  SHAKEDOWN_MEMBER bool write_nb(const Token &token) {
    this->write(token);
    return true;
  }
};

// A stream that holds Depth tokens in a circuit.
template <class Token, int Depth> class stream : public stream<Token, 0> {
  static_assert(Depth > 0, "a stream's depth is positive");

public:
  SHAKEDOWN_MEMBER stream(const char *name = nullptr) : stream<Token, 0>(name) { this->reserve(Depth); }
  SHAKEDOWN_MEMBER ~stream() {}
};

} // namespace hls

#undef SHAKEDOWN_MEMBER

#endif
