// RUN: opt --passes canonicalize

// CHECK-NOT: cond_br
// CHECK: arith.select %c,
// CHECK-NOT: mux
handshake.func @cheap_arms(%c: i1, %a: i8) -> i8 {
  %k = arith.constant 3 : i8
  %t, %f = cond_br %c, %a : i8
  %x = arith.addi %t, %k : i8
  %y = arith.xori %f, %k : i8
  %m = mux %c [%y, %x] : i1, i8
  return %m : i8
}
// -----
// The condition has waited for both values.
// CHECK-NOT: cond_br
// CHECK-NOT: merge
// CHECK-NOT: mux
// CHECK-COUNT-1: arith.select %c, %a, %b
handshake.func @least(%a: i8, %b: i8) -> (i8, none) {
  %c = arith.cmpi ult, %a, %b : i8
  %go = join %a : i8
  %at, %af = cond_br %c, %a : i8
  %bt, %bf = cond_br %c, %b : i8
  %gt, %gf = cond_br %c, %go : none
  %done, %index = control_merge %gt, %gf : none, index
  %m = mux %index [%at, %bf] : index, i8
  return %m, %done : i8, none
}
// -----
// A select would wait for %b while the condition is true.
// CHECK-NOT: select
handshake.func @unequal_waits(%c: i1, %a: i8, %b: i8) -> i8 {
  %at, %af = cond_br %c, %a : i8
  %bt, %bf = cond_br %c, %b : i8
  %m = mux %c [%bf, %at] : i1, i8
  return %m : i8
}
// -----
// CHECK-NOT: select
handshake.func @slow_arm(%c: i1, %a: i32) -> i32 {
  %t, %f = cond_br %c, %a : i32
  %x = arith.muli %t, %t : i32
  %m = mux %c [%f, %x] : i1, i32
  return %m : i32
}
// -----
// CHECK-NOT: select
handshake.func @crossed(%c: i1, %a: i8) -> i8 {
  %t, %f = cond_br %c, %a : i8
  %m = mux %c [%t, %f] : i1, i8
  return %m : i8
}
// -----
// CHECK-COUNT-1: arith.addi
// CHECK-COUNT-1: arith.select
handshake.func @shared_arm(%c: i1, %a: i8) -> (i8, i8) {
  %k = arith.constant 3 : i8
  %t, %f = cond_br %c, %a : i8
  %x = arith.addi %t, %k : i8
  %m = mux %c [%f, %x] : i1, i8
  return %m, %x : i8, i8
}
