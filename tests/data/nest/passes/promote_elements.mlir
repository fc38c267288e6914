// RUN: opt --memory dual --passes simplify-loops,rotate-loops,promote-elements

// CHECK: load @in0[%i]
// CHECK: loop {
// CHECK: phi
// CHECK-NOT: @in0
// CHECK: } while
// CHECK: store %new, @in0[%i]
func.func @in_place(%sums: memref<8xi32>, %a: memref<8xi32>, %i: index) {
  affine.for %j = 0 to 8 {
    %old = memref.load %sums[%i] : memref<8xi32>
    %x = affine.load %a[%j] : memref<8xi32>
    %new = arith.addi %old, %x : i32
    memref.store %new, %sums[%i] : memref<8xi32>
  }
  return
}

// -----

// The other load may read the element while it is being updated.
// CHECK: loop {
// CHECK: store %new, @in0[%i]
// CHECK: } while
func.func @also_read(%sums: memref<8xi32>, %i: index) {
  affine.for %j = 0 to 8 {
    %old = memref.load %sums[%i] : memref<8xi32>
    %x = affine.load %sums[%j] : memref<8xi32>
    %new = arith.addi %old, %x : i32
    memref.store %new, %sums[%i] : memref<8xi32>
  }
  return
}
