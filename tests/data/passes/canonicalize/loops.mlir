// RUN: opt --passes canonicalize

// The step does not circle, the unused value goes around, and the product is made once.
// CHECK-COUNT-2: = mux
// CHECK-COUNT-1: arith.muli %a, %b
// CHECK-COUNT-1: seq %passing
handshake.func @invariants(%a: i8, %b: i8, %passing: i32) -> (i8, i32) {
  %go = join %a : i8
  %one = constant %go {value = 1 : i8} : i8
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%one, %next] : i1, i8
  %step = mux %again [%one, %step_t] : i1, i8
  %x = mux %again [%a, %x_t] : i1, i8
  %y = mux %again [%b, %y_t] : i1, i8
  %p = mux %again [%passing, %p_t] : i1, i32
  %bound = arith.muli %x, %y : i8
  %more = arith.cmpi ult, %i, %bound : i8
  %i_t, %i_f = cond_br %more, %i : i8
  %step_t, %step_f = cond_br %more, %step : i8
  %x_t, %x_f = cond_br %more, %x : i8
  %y_t, %y_f = cond_br %more, %y : i8
  %p_t, %p_f = cond_br %more, %p : i32
  %next = arith.addi %i_t, %step_t : i8
  return %i_f, %p_f : i8, i32
}
// -----
// CHECK-NOT: buffer
// CHECK-NOT: arith.
handshake.func @dead_loop(%a: i8) -> i8 {
  %sum = buffer [1] seq %next {initValues = [0]} : i8
  %next = arith.addi %sum, %a : i8
  return %a : i8
}
// -----
// Rings without a token end the pass, and stay for the deadlock report.
// CHECK: %sum = arith.addi %old, %a
handshake.func @empty_rings(%a: i8) -> (i8, i8, i1, i8, none, !hw.struct<x: i8, y: i8>, i8) {
  %old = buffer [1] seq %sum : i8
  %sum = arith.addi %old, %a : i8
  %w = br %v : i8
  %v = merge %w : i8
  %true = arith.constant true
  %flip = arith.xori %flop, %true : i1
  %flop = arith.xori %flip, %true : i1
  %t, %f = cond_br %flip, %a : i8
  %k = constant %j {value = 1 : i8} : i8
  %j = join %k : i8
  %s = hw.struct_inject %s["x"], %a : !hw.struct<x: i8, y: i8>
  %y = hw.struct_extract %s["y"] : !hw.struct<x: i8, y: i8>
  return %sum, %w, %flip, %t, %j, %s, %y : i8, i8, i1, i8, none, !hw.struct<x: i8, y: i8>, i8
}
// -----
// The product is made behind another branch than the loop's, and so at another rate.
// CHECK: arith.muli %some, %k
handshake.func @other_branch(%n: i8, %a: i8, %c: i1) -> (i8, i8) {
  %k = arith.constant 3 : i8
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%n, %next] : i1, i8
  %x = mux %again [%a, %x_t] : i1, i8
  %more = arith.cmpi ugt, %i, %k : i8
  %i_t, %i_f = cond_br %more, %i : i8
  %x_t, %x_f = cond_br %more, %x : i8
  %next = arith.shrui %i_t, %k : i8
  %some, %rest = cond_br %c, %x : i8
  %product = arith.muli %some, %k : i8
  return %i_f, %product : i8, i8
}
