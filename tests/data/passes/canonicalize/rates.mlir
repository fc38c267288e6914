// RUN: opt --passes canonicalize

// CHECK-NOT: sync
handshake.func @through_buffers(%a: i8) -> (i8, i8) {
  %square = arith.muli %a, %a : i8
  %late = buffer [2] seq %square : i8
  %s:2 = sync %a, %late : i8, i8
  return %s#0, %s#1 : i8, i8
}
// -----
// Only the side with the initial token could get ahead.
// CHECK: = sync
// CHECK: return %a, %s
handshake.func @initial_token(%a: i8) -> (i8, i8) {
  %early = buffer [1] seq %a {initValues = [7]} : i8
  %s:2 = sync %a, %early : i8, i8
  return %s#0, %s#1 : i8, i8
}
// -----
// CHECK-NOT: sync
handshake.func @through_a_diamond(%a: i8) -> (i8, i8) {
  %c = arith.trunci %a : i8 to i1
  %t, %f = cond_br %c, %a : i8
  %slow = buffer [3] seq %t : i8
  %m = mux %c [%f, %slow] : i1, i8
  %s:2 = sync %a, %m : i8, i8
  return %s#0, %s#1 : i8, i8
}
// -----
// CHECK: sync
handshake.func @other_side(%c: i1, %a: i8) -> (i8, i8) {
  %t, %f = cond_br %c, %a : i8
  %s:2 = sync %t, %f : i8, i8
  return %s#0, %s#1 : i8, i8
}
// -----
// Two rings of one loop move together, and its result implies its start.
// CHECK-NOT: sync
handshake.func @through_a_loop(%n: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%n, %less] : i1, i8
  %x = mux %again [%n, %square] : i1, i8
  %both:2 = sync %i, %x : i8, i8
  %more = arith.cmpi ne, %both#0, %zero : i8
  %it, %if = cond_br %more, %both#0 : i8
  %xt, %xf = cond_br %more, %both#1 : i8
  %less = arith.subi %it, %one : i8
  %square = arith.muli %xt, %xt : i8
  %end:2 = sync %xf, %n : i8, i8
  return %end#0, %if : i8, i8
}
// -----
// CHECK-NOT: = mux
// CHECK-COUNT-1: sync %b, %s
// CHECK-NOT: sync %a
handshake.func @muxes_of_one(%a: i8, %b: i8, %s: index) -> (i8, i8) {
  %go = join %a : i8
  %zero = constant %go {value = 0 : index} : index
  %x = mux %zero [%a] : index, i8
  %y = mux %s [%b] : index, i8
  return %x, %y : i8, i8
}
// -----
// CHECK-COUNT-1: arith.constant 3
// CHECK-COUNT-1: constant %other
handshake.func @triggers(%a: i8, %other: none) -> (i8, i8) {
  %own = join %a : i8
  %k = constant %own {value = 3 : i8} : i8
  %l = constant %other {value = 5 : i8} : i8
  %x = arith.addi %a, %k : i8
  %y = arith.addi %a, %l : i8
  return %x, %y : i8, i8
}
// -----
// A store's done has as many tokens as its control, but orders the memory.
// CHECK: %done : 
handshake.func @store_is_awaited(%m: memref<4xi8>, %i: index, %v: i8, %go: none) -> none {
  %done = extmemory[ld = 0, st = 1] (%m : memref<4xi8>) (%d, %a) {id = 0 : i32} : (i8, index) -> none
  %d, %a = store [%i] %v, %go : index, i8
  %all = join %go, %i, %v, %done : none, index, i8, none
  return %all : none
}
// -----
// CHECK-NOT: join
// CHECK: , %go : i8, none
handshake.func @load_is_not(%m: memref<4xi8>, %go: none) -> (i8, none) {
  %r:2 = extmemory[ld = 1, st = 0] (%m : memref<4xi8>) (%a) {id = 0 : i32} : (index) -> (i8, none)
  %i = constant %go {value = 2 : index} : index
  %d, %a = load [%i] %r#0, %go : index, i8
  %all = join %go, %r#1 : none, none
  return %d, %all : i8, none
}
