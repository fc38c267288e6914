// RUN: sim --runs 1
// Each input may be large, but not both; such inputs are set aside, and smaller ones drawn.
func.func @top(%m: memref<16xi8>, %i: index, %k: index) -> i8 {
  %j = arith.addi %i, %k : index
  %x = memref.load %m[%j] : memref<16xi8>
  return %x : i8
}
// CHECK: passed
// CHECK: set aside
// -----
func.func @top(%m: memref<16xi8>, %i: index) -> i8 {
  %high = arith.constant 16 : index
  %j = arith.ori %i, %high : index
  %x = memref.load %m[%j] : memref<16xi8> // error: the source finished on none of the random inputs
  return %x : i8
}
// -----
handshake.func @top(%a: i8) -> i8 { // error: no token came out
  %x = never : i8
  return %x : i8
}
// -----
handshake.func @top(%a: i8) -> (i8, i8) {
  %x = arith.constant 7 : i8
  return %a, %x : i8, i8
}
// CHECK: `out1` seems endless
// -----
handshake.func private @theirs(%a: i8) -> i8
handshake.func @top(%a: i8) -> i8 {
  %x = instance @theirs(%a) : (i8) -> i8 // error: @theirs is an outside module
  return %x : i8
}
