// RUN: opt --passes insert-buffers --period 6
// CHECK-NOT: buffer
handshake.func @top(%a: i32, %b: i32, ...) -> (i32) {
  %s = arith.addi %a, %b : i32
  return %s : i32
}
// -----
// CHECK-COUNT-2: meets-period
handshake.func @top(%a: i64, %b: i64, %c: i64, %d: i64, ...) -> (i64) {
  %p = arith.addi %a, %b : i64
  %q = arith.addi %p, %c : i64
  %r = arith.addi %q, %d : i64
  return %r : i64
}
// -----
// A path is cut where it crosses from one instance to the next.
// CHECK: meets-period
handshake.func @sum(%a: i64, %b: i64, ...) -> (i64) {
  %s = arith.addi %a, %b : i64
  return %s : i64
}
handshake.func @top(%a: i64, %b: i64, %c: i64, ...) -> (i64) {
  %p = instance @sum(%a, %b) : (i64, i64) -> (i64)
  %q = instance @sum(%p, %c) : (i64, i64) -> (i64)
  return %q : i64
}
// -----
handshake.func @top(%a: i512, %b: i512, ...) -> (i512) {
  %s = arith.addi %a, %b : i512 // warning: the period of 6 ns is not met: the path
  return %s : i512
}
// -----
// Two slow ops read one sum. It is cut once, before its fork.
// CHECK-COUNT-1: meets-period
handshake.func @top(%a: i32, %b: i32, %c: i32, %d: i32, ...) -> (i32, i32) {
  %s = arith.addi %a, %b : i32
  %x = arith.addi %s, %c : i32
  %y = arith.subi %s, %d : i32
  return %x, %y : i32, i32
}
// -----
// A queue is too slow to read for this adder, so the wait's last cycle is a register.
// CHECK: "queue"
// CHECK: meets-period
handshake.func @top(%a: i64, ...) -> (i64) {
  %late = buffer [12] seq %a : i64
  %s = arith.addi %late, %a : i64
  return %s : i64
}
