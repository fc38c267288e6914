// RUN: opt --memory dual --passes simplify-loops,rotate-loops,fold-exit-values

// The position moves by 6 within a row, and by 2 behind it.
// CHECK: addi %row, 8
func.func @walk(%a: memref<64xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  affine.for %i = 0 to 8 iter_args(%row = %c0) -> index {
    %end = affine.for %j = 0 to 6 iter_args(%at = %row) -> index {
      memref.store %x, %a[%at] : memref<64xi32>
      %next = arith.addi %at, %c1 : index
      affine.yield %next : index
    }
    %below = arith.addi %end, %c2 : index
    affine.yield %below : index
  }
  return
}

// -----

// Without a trip count, the value comes from the loop.
// CHECK: } while
// CHECK: select
func.func @unknown(%n: index, %x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %end = affine.for %j = 0 to %n iter_args(%at = %x) -> i32 {
    %next = arith.addi %at, %c3 : i32
    affine.yield %next : i32
  }
  return %end : i32
}
