// RUN: opt --memory dual --passes simplify-loops,rotate-loops,unroll-and-jam,eliminate-loads

// Two rows share the inner loop, and each load of the vector.
// CHECK-COUNT-2: loop {
// CHECK-COUNT-2: load @in0
// CHECK-COUNT-1: load @in1
// CHECK-COUNT-2: store
func.func @rows(%m: memref<8x8xi32>, %x: memref<8xi32>, %y: memref<8xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 8 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %zero) -> i32 {
      %a = affine.load %m[%i, %j] : memref<8x8xi32>
      %b = affine.load %x[%j] : memref<8xi32>
      %p = arith.muli %a, %b : i32
      %t = arith.addi %s, %p : i32
      affine.yield %t : i32
    }
    affine.store %sum, %y[%i] : memref<8xi32>
  } {shakedown.jam = 2}
  return
}

// -----

// A row reads what the row above writes one column later.
// CHECK-COUNT-1: store
func.func @diagonal(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %a = affine.load %m[%i - 1, %j + 1] : memref<9x9xi32>
      affine.store %a, %m[%i, %j] : memref<9x9xi32>
    }
  } {shakedown.jam = 2}
  return
}

// -----

// The other diagonal keeps its order.
// CHECK-COUNT-2: store
func.func @other_diagonal(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 9 {
      %a = affine.load %m[%i - 1, %j - 1] : memref<9x9xi32>
      affine.store %a, %m[%i, %j] : memref<9x9xi32>
    }
  } {shakedown.jam = 2}
  return
}
