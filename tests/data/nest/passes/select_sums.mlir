// RUN: opt --passes simplify-loops,rotate-loops,select-sums

// The condition waits for a load at the phi, and the adder does not.
// CHECK: = addi %x, 1
// CHECK: %y = select %p
func.func @advance(%a: memref<256xi8>) -> i8 {
  %zero = arith.constant 0 : i8
  %end = affine.for %i = 0 to 100 iter_args(%x = %zero) -> i8 {
    %at = arith.index_castui %x : i8 to index
    %v = memref.load %a[%at] : memref<256xi8>
    %p = arith.cmpi slt, %v, %x : i8
    %one = arith.extui %p : i1 to i8
    %y = arith.addi %x, %one : i8
    affine.yield %y : i8
  }
  return %end : i8
}

// -----

// CHECK: = subi %x, %m
// CHECK: %y = select %p, %x
func.func @reduce(%first: i8, %m: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %end = affine.for %i = 0 to 100 iter_args(%x = %first) -> i8 {
    %p = arith.cmpi ult, %x, %m : i8
    %term = arith.select %p, %zero, %m : i8
    %y = arith.subi %x, %term : i8
    affine.yield %y : i8
  }
  return %end : i8
}

// -----

// This condition can be computed a cycle ahead.
// CHECK: %y = addi %x, %one
func.func @count(%a: memref<100xi8>) -> i8 {
  %zero = arith.constant 0 : i8
  %end = affine.for %i = 0 to 100 iter_args(%x = %zero) -> i8 {
    %v = affine.load %a[%i] : memref<100xi8>
    %p = arith.cmpi slt, %v, %zero : i8
    %one = arith.extui %p : i1 to i8
    %y = arith.addi %x, %one : i8
    affine.yield %y : i8
  }
  return %end : i8
}
