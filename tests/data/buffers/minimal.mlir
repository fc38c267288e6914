// RUN: opt --passes insert-buffers --buffers minimal
// CHECK-NOT: buffer
handshake.func @top(%a: i64, %b: i64, ...) -> (i64) {
  %p = arith.muli %a, %b : i64
  %q = arith.muli %p, %a : i64
  return %q : i64
}
// -----
// One register on the way back, however many routes lead there.
// CHECK-COUNT-1: buffer
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %next : i8
  %again, %done = cond_br %c, %v : i8
  %square = arith.muli %again, %again : i8
  %next = arith.addi %square, %again : i8
  return %done : i8
}
// -----
// The loop has a register already.
// CHECK-COUNT-1: buffer
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %again : i8
  %held = buffer [1] seq %v : i8
  %again, %done = cond_br %c, %held : i8
  return %done : i8
}
// -----
// CHECK-COUNT-2: buffer [1] fifo
handshake.func @top(%a: i8, ...) -> (i8) {
  %f:2 = lazy_fork [2] %a : i8
  %s = arith.addi %f#0, %f#1 : i8
  return %s : i8
}
// -----
// Nothing is known of an outside module, so it may be combinational.
// CHECK-COUNT-1: breaks-loop
handshake.func private @outside(i8, ...) -> (i8)
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %next : i8
  %again, %done = cond_br %c, %v : i8
  %next = instance @outside(%again) : (i8) -> (i8)
  return %done : i8
}
