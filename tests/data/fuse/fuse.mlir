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
