// RUN: opt --passes materialize

// CHECK-COUNT-1: fork [3] %a
// CHECK-COUNT-1: sink %unused
handshake.func @uses(%a: i8, %unused: none) -> (i8, i8) {
  %s = arith.addi %a, %a : i8
  return %a, %s : i8, i8
}
// -----
// Users of a constant do not wait for each other.
// CHECK-COUNT-2: arith.constant 3
// CHECK-NOT: fork
handshake.func @steady(%a: i8, %b: i8) -> (i8, i8) {
  %k = arith.constant 3 : i8
  %x = arith.addi %a, %k : i8
  %y = arith.addi %b, %k : i8
  return %x, %y : i8, i8
}
