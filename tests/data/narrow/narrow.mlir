// RUN: opt --passes narrow
// A counter holds its exit value, 1000.
// CHECK: : i1, i10
// CHECK: index_castui
handshake.func @top(%go: none, ...) -> (index) {
  %zero = constant %go {value = 0 : index} : index
  %one = arith.constant 1 : index
  %end = arith.constant 1000 : index
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%zero, %next] : i1, index
  %more = arith.cmpi slt, %i, %end : index
  %body, %exit = cond_br %more, %i : index
  %next = arith.addi %body, %one : index
  return %exit : index
}
// -----
// Only the low bits of the sum are read, round the loop too.
// CHECK: arith.addi
// CHECK-NOT: return
// CHECK: : i8
// CHECK-NOT: i64
// CHECK: return
handshake.func @top(%x: i8, ...) -> (i8) {
  %wide = arith.extui %x : i8 to i64
  %sum = arith.addi %last, %wide : i64
  %last = buffer [1] seq %sum {initValues = [0]} : i64
  %low = arith.trunci %sum : i64 to i8
  return %low : i8
}
// -----
// CHECK-COUNT-1: arith.cmpi ult
// CHECK-NOT: i32
handshake.func @top(%a: i8, %b: i8, ...) -> (i1) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %less = arith.cmpi slt, %x, %y : i32
  return %less : i1
}
