// RUN: opt --passes insert-buffers
// Inputs that are independent can wait outside.
// CHECK-NOT: slack
handshake.func @top(%a: i8, %b: i8, ...) -> (i8) {
  %late = buffer [3] seq %a : i8
  %s = arith.xori %late, %b : i8
  return %s : i8
}
// -----
// A short wait takes registers, on the narrowest channel of its route.
// CHECK: "pipe", shakedown.purpose = "slack"} : i2
handshake.func @top(%a: i32, ...) -> (i32) {
  %late = buffer [3] seq %a : i32
  %low = arith.trunci %a : i32 to i2
  %wide = arith.extui %low : i2 to i32
  %s = arith.xori %late, %wide : i32
  return %s : i32
}
// -----
// A long one takes a queue.
// CHECK: buffer [13]
// CHECK: "queue"
handshake.func @top(%a: i32, ...) -> (i32) {
  %late = buffer [12] seq %a : i32
  %s = arith.xori %late, %a : i32
  return %s : i32
}
// -----
// The written fifo has room enough.
// CHECK-NOT: slack
handshake.func @top(%a: i32, ...) -> (i32) {
  %late = buffer [3] seq %a : i32
  %waiting = buffer [4] fifo %a : i32
  %s = arith.xori %late, %waiting : i32
  return %s : i32
}
// -----
// A register on one side would let tokens on the other overtake.
// CHECK-NOT: buffer
handshake.func @top(%a: i32, %c: i1, ...) -> (i32) {
  %slow, %fast = cond_br %c, %a : i32
  %square = arith.muli %slow, %slow : i32
  %fourth = arith.muli %square, %square : i32
  %m = merge %fourth, %fast : i32
  return %m : i32
}
// -----
// Copies that wait for two and for three cycles tap one line of three registers.
// CHECK-COUNT-2: "pipe"
// CHECK-NOT: buffer [3]
handshake.func @top(%a: i32, ...) -> (i32) {
  %late = buffer [2] seq %a : i32
  %x = arith.xori %late, %a : i32
  %later = buffer [1] seq %x : i32
  %y = arith.ori %later, %a : i32
  return %y : i32
}
