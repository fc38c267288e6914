// RUN: sim --memory dual --banks in0=2
// The two addresses are neighbours only modulo the memory's size, so their sum carries out of it.
// CHECK: passed
func.func @top(%m: memref<2xi8>, %start: i8) -> i8 {
  %last = affine.for %i = 0 to 4 iter_args(%s = %start) -> i8 {
    %x = affine.load %m[%i mod 2] : memref<2xi8>
    %y = affine.load %m[(%i + 1) mod 2] : memref<2xi8>
    %t = arith.addi %s, %x : i8
    %u = arith.xori %t, %y : i8
    affine.yield %u : i8
  }
  return %last : i8
}
