// RUN: opt --passes fuse
// CHECK-COUNT-1: shakedown.pipeline
// CHECK-NOT: arith.
handshake.func @top(%x: i32, %y: i32, ...) -> (i32) {
  %p = arith.muli %x, %y : i32
  %s = arith.addi %p, %x : i32
  %q = arith.muli %s, %y : i32
  return %q : i32
}
// -----
// Independent results stay apart.
// CHECK-COUNT-2: shakedown.pipeline
handshake.func @top(%a: i32, %b: i32, %c: i32, ...) -> (i32, i32) {
  %p = arith.muli %a, %b : i32
  %q = arith.muli %a, %c : i32
  return %p, %q : i32, i32
}
// -----
// The product is pipelined, and the sum keeps its recurrence of one cycle.
// CHECK-COUNT-1: shakedown.pipeline
// CHECK-COUNT-1: arith.addi
handshake.func @top(%a: i32, %b: i32, ...) -> (i32) {
  %p = arith.muli %a, %b : i32
  %sum = arith.addi %last, %p : i32
  %last = buffer [1] seq %sum {initValues = [0]} : i32
  return %sum : i32
}
// -----
// CHECK-NOT: shakedown.pipeline
handshake.func @top(%a: i8, %b: i8, ...) -> (i8) {
  %s = arith.addi %a, %b : i8
  return %s : i8
}
// -----
// Results that wait for the same tokens leave one pipeline.
// CHECK-COUNT-1: shakedown.pipeline
// CHECK-COUNT-2: shakedown.send
handshake.func @top(%a: i32, %b: i32, %w: i32, ...) -> (i32, i32) {
  %t = arith.muli %b, %w : i32
  %x = arith.addi %a, %t : i32
  %y = arith.subi %a, %t : i32
  return %x, %y : i32, i32
}
// -----
// A buffer lets one result get ahead of the other.
// CHECK-COUNT-2: shakedown.pipeline
handshake.func @top(%a: i32, %b: i32, ...) -> (i32, i32) {
  %held = buffer [2] fifo %b : i32
  %p = arith.muli %a, %b : i32
  %q = arith.muli %a, %held : i32
  return %p, %q : i32, i32
}
// -----
// The fields of a record take one branch.
// CHECK-COUNT-1: cond_br
handshake.func @top(%record: tuple<i8, i8, i8>, ...) -> (i8, i8, i8) {
  %a, %b, %c = unpack %record : tuple<i8, i8, i8>
  %keep = arith.cmpi ult, %a, %b : i8
  %a1, %a0 = cond_br %keep, %a : i8
  %b1, %b0 = cond_br %keep, %b : i8
  %c1, %c0 = cond_br %keep, %c : i8
  return %a1, %b1, %c0 : i8, i8, i8
}
// -----
// Either value may come without the other.
// CHECK-COUNT-2: cond_br
handshake.func @top(%keep: i1, %a: i8, %b: i8, ...) -> (i8, i8) {
  %a1, %a0 = cond_br %keep, %a : i8
  %b1, %b0 = cond_br %keep, %b : i8
  return %a1, %b1 : i8, i8
}
// -----
// Only the op itself reads its result.
// CHECK: %q = shakedown.pipeline(%q, %x)
handshake.func @top(%x: i32, ...) -> (i32) {
  %q = arith.divui %q, %x : i32
  return %x : i32
}
