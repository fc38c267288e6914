// RUN: opt --passes raise
// A loop written by hand, with forks, a source, a sink and buffers.
handshake.func @raised(%n: i8, %go: none) -> (i8, none) attributes {argNames = ["in0", "in1"]} {
  %again = buffer [1] seq %more#0 {initValues = [0]} : i1
  %first, %started = sync %n, %go : i8, none
  %x = mux %again [%first, %later] : i1, i8
  %token = mux %again [%started, %token_again] : i1, none
  %always = source
  %ten = constant %always {value = 10 : i8} : i8
  %large = arith.cmpi uge, %x, %ten : i8
  %more:4 = fork [4] %large : i1
  sink %more#3 : i1
  %stay, %leave = cond_br %more#1, %x : i8
  %token_again, %done = cond_br %more#2, %token : none
  %less = arith.subi %stay, %ten : i8
  %later = buffer [2] seq %less : i8
  return %leave, %done : i8, none
}
// CHECK: func.func @raised
// CHECK: arith.cmpi uge
// CHECK: cf.cond_br
// CHECK: arith.subi
// -----
// The last output does not wait for %b.
handshake.func @early_output(%c: i1, %b: i8, %go: none) -> (i8, none) {
  %joined, %started = sync %b, %go : i8, none
  %t, %f = cond_br %c, %joined : i8
  %r = mux %c [%f, %t] : i1, i8
  %go_t, %go_f = cond_br %c, %go : none
  %done = mux %c [%go_f, %go_t] : i1, none
  return %r, %done : i8, none
}
// CHECK: handshake.func @early_output
// -----
// The same with every wait. A `func.func` would lose the names of its ports.
handshake.func @full_waits(%c: i1, %b: i8, %go: none) -> (i8, none) {
  %joined, %started = sync %b, %go : i8, none
  %t, %f = cond_br %c, %joined : i8
  %r = mux %c [%f, %t] : i1, i8
  %go_t, %go_f = cond_br %c, %started : none
  %done = mux %c [%go_f, %go_t] : i1, none
  return %r, %done : i8, none
}
// CHECK: argNames = ["c", "b", "go"]
// CHECK: shakedown.pipeline
// -----
// The store does not wait for %late, though the output does.
handshake.func @early_store(%m: memref<4xi8>, %at: index, %x: i8, %late: i8, %go: none) -> none {
  %stored = extmemory [ld = 0, st = 1] (%m : memref<4xi8>) (%data, %address) {id = 0 : i32} : (i8, index) -> none
  %data, %address = store [%at] %x, %go : index, i8
  %done = join %stored, %late : none, i8
  return %done : none
}
// CHECK: handshake.func @early_store
// -----
// A filter gives no result on one path.
handshake.func @filter(%c: i1, %go: none) -> none {
  %kept, %dropped = cond_br %c, %go : none
  return %kept : none
}
// CHECK: handshake.func @filter
// -----
// On one path a token stays behind for a later call.
handshake.func @left_over(%c: i1, %a: i8, %b: i8, %go: none) -> (i8, none) {
  %s:4 = sync %c, %a, %b, %go : i1, i8, i8, none
  %go_t, %go_f = cond_br %s#0, %s#3 : none
  %done = mux %s#0 [%go_f, %go_t] : i1, none
  %r = mux %s#0 [%s#1, %s#2] : i1, i8
  return %r, %done : i8, none
}
// CHECK: handshake.func @left_over
// -----
// A deep buffer is room that its author asked for.
handshake.func @deep_buffer(%c: i1, %go: none) -> none {
  %queued = buffer [64] fifo %go : none
  %t, %f = cond_br %c, %queued : none
  %done = mux %c [%f, %t] : i1, none
  return %done : none
}
// CHECK: handshake.func @deep_buffer
// -----
// The result leaves ahead of a loop that may never end.
handshake.func @result_first(%c: i1, %go: none) -> (i1, none) {
  %s:2 = sync %c, %go : i1, none
  %again = buffer [1] seq %x {initValues = [0]} : i1
  %x = mux %again [%s#0, %stay] : i1, i1
  %stay, %leave = cond_br %x, %x : i1
  %done = join %leave : i1
  return %s#0, %done : i1, none
}
// CHECK: handshake.func @result_first
// -----
// A loop with a tuple, and no start or finish.
handshake.func @count_up(%range: tuple<i8, i8>) -> i8 {
  %again = buffer [1] seq %below {initValues = [0]} : i1
  %state = mux %again [%range, %next] : i1, tuple<i8, i8>
  %at, %end = unpack %state : tuple<i8, i8>
  %below = arith.cmpi ult, %at, %end : i8
  %stay, %leave = cond_br %below, %at : i8
  %kept, %dropped = cond_br %below, %end : i8
  %three = arith.constant 3 : i8
  %further = arith.addi %stay, %three : i8
  %next = pack %further, %kept : tuple<i8, i8>
  return %leave : i8
}
// CHECK: shakedown.pipeline
// -----
// Tokens may overtake each other in this loop, as its author may want.
handshake.func @interleaved(%n: i8) -> i8 {
  %x = merge %later, %n : i8
  %ten = arith.constant 10 : i8
  %large = arith.cmpi uge, %x, %ten : i8
  %stay, %leave = cond_br %large, %x : i8
  %less = arith.subi %stay, %ten : i8
  %later = buffer [2] seq %less : i8
  return %leave : i8
}
// CHECK: merge
// CHECK: cond_br
// -----
// Without %x one call stops in the loop, but the next still stores.
handshake.func @store_ahead_of_loop(%m: memref<4xi8>, %x: i8, %go: none) -> none {
  %stored = extmemory [ld = 0, st = 1] (%m : memref<4xi8>) (%data, %address) {id = 0 : i32} : (i8, index) -> none
  %at = constant %go {value = 1 : index} : index
  %seven = constant %go {value = 7 : i8} : i8
  %data, %address = store [%at] %seven, %go : index, i8
  %again = buffer [1] seq %large {initValues = [0]} : i1
  %token = mux %again [%stored, %token_again] : i1, none
  %y = mux %again [%x, %less] : i1, i8
  %ten = constant %token {value = 10 : i8} : i8
  %large = arith.cmpi uge, %y, %ten : i8
  %stay, %leave = cond_br %large, %y : i8
  %token_again, %done = cond_br %large, %token : none
  %step = constant %token_again {value = 10 : i8} : i8
  %less = arith.subi %stay, %step : i8
  return %done : none
}
// CHECK: extmemory
// CHECK: cond_br
