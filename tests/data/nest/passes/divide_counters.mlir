// RUN: opt --passes simplify-loops,rotate-loops,divide-counters

// CHECK: phi 2, next
// CHECK-NOT: extract
func.func @bytes(%a: memref<16xi32>, %x: i32) {
  %c2 = arith.constant 2 : index
  affine.for %byte = 9 to 64 step 4 {
    %at = arith.shrui %byte, %c2 : index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}

// -----

// The low bits carry into the high ones only in some iterations.
// CHECK: extract %byte from 2
func.func @uneven(%a: memref<16xi32>, %x: i32) {
  %c2 = arith.constant 2 : index
  affine.for %byte = 0 to 64 step 6 {
    %at = arith.shrui %byte, %c2 : index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}
