// RUN: opt --passes canonicalize

// CHECK: join %a
// CHECK: {value = 0 : i8}
handshake.func @difference(%a: i8) -> i8 {
  %d = arith.subi %a, %a : i8
  return %d : i8
}
// -----
// CHECK: join %p, %q
// CHECK: {value = -1 : i8}
handshake.func @both_triggers(%p: none, %q: none) -> i8 {
  %x = constant %p {value = 6 : i8} : i8
  %y = constant %q {value = 0 : i8} : i8
  %d = arith.divui %x, %y : i8
  return %d : i8
}
// -----
// CHECK-COUNT-1: arith.addi
// CHECK-COUNT-2: = buffer
handshake.func @common(%a: i8, %b: i8) -> (i8, i8) {
  %x = arith.addi %a, %b : i8
  %y = arith.addi %b, %a : i8
  %p = buffer [1] seq %x : i8
  %q = buffer [1] seq %y : i8
  return %p, %q : i8, i8
}
// -----
// The second buffer's token leaves first.
// CHECK: buffer [3] seq %a {initValues = [1, 2, 3]}
// CHECK: buffer [5] fifo
handshake.func @series(%a: i8) -> i8 {
  %p = buffer [2] seq %a {initValues = [1, 2]} : i8
  %q = buffer [1] seq %p {initValues = [3]} : i8
  %r = buffer [2] fifo %q : i8
  %s = buffer [3] fifo %r : i8
  return %s : i8
}
// -----
// CHECK-NOT: control_merge
// CHECK: merge %a, %b, %c : i8
handshake.func @flat(%a: i8, %b: i8, %c: i8) -> i8 {
  %n = never : i8
  %m, %index = control_merge %a, %n, %b : i8, index
  %r = merge %m, %c : i8
  return %r : i8
}
// -----
// CHECK-NOT: cond_br
// CHECK-NOT: mux
// CHECK: return %a, %a
handshake.func @constant_steering(%a: i8, %b: i8) -> (i8, i8, i8) {
  %yes = arith.constant true
  %t, %f = cond_br %yes, %a : i8
  %m = mux %yes [%b, %a] : i1, i8
  return %t, %m, %f : i8, i8, i8
}
// -----
// Each input of a mux has its own place in the stream.
// CHECK: mux %s [%a, %a]
handshake.func @same_inputs(%s: i1, %a: i8) -> i8 {
  %m = mux %s [%a, %a] : i1, i8
  return %m : i8
}
