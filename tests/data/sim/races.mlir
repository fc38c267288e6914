// RUN: sim --runs 8
// Two inputs race; a function of each token is still compared, as a set.
handshake.func @top(%a: i8, %b: i8) -> (i8, index) {
  %m, %i = control_merge %a, %b : i8, index // warning: %a and %b race at this merge
  %x = arith.muli %m, %m : i8
  return %x, %i : i8, index
}
// CHECK: passed
// -----
// The order reaches a running sum, so only the number of tokens is sure.
handshake.func @top(%a: i8, %b: i8) -> i8 {
  %m = merge %a, %b : i8 // warning: race at this merge
  %before = buffer [1] seq %sum {initValues = [0]} : i8
  %sum = arith.addi %before, %m : i8
  return %sum : i8
}
// CHECK: passed
// -----
// The order decides which tokens pass, so not even their number is.
handshake.func @top(%a: i8, %b: i8, %limit: i8) -> i8 {
  %m = merge %a, %b : i8 // warning: race at this merge
  %small = arith.cmpi ult, %m, %limit : i8
  %x, %dropped = cond_br %small, %m : i8
  return %x : i8
}
// CHECK: passed
// -----
// Only the first token is taken, and it may be either input's.
handshake.func @top(%a: i8, %b: i8) -> i8 {
  %m = merge %a, %b : i8 // warning: race at this merge
  %none = never : none
  %once = buffer [1] seq %none {initValues = [0]} : none
  %x, %spent = sync %m, %once : i8, none
  return %x : i8
}
// CHECK: passed
// -----
// Tokens overtake each other between the two sides of a branch.
handshake.func @top(%c: i1, %a: i8) -> i8 {
  %t, %f = cond_br %c, %a : i8
  %slow = buffer [5] seq %t : i8
  %x = merge %slow, %f : i8 // warning: %slow and %f race at this merge
  return %x : i8
}
// CHECK: passed
// -----
// Nothing orders the load and the store.
handshake.func @top(%v: i8, %go: none) -> i8 {
  %m:3 = memory[ld = 1, st = 1] (%d, %to, %from) : memref<4xi8>, (i8, index, index) -> (i8, none, none)
  %i = arith.constant 2 : index
  %d, %to = store [%i] %v, %go : index, i8
  %x, %from = load [%i] %m#0, %go : index, i8 // warning: nothing orders two accesses to element 2
  return %x : i8
}
// CHECK: passed
