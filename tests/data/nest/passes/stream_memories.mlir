// RUN: opt --memory in0=stream --passes simplify-loops,rotate-loops,stream-memories

// The loads are in order.
// CHECK: read @in0
// CHECK: read @in0
// CHECK-NOT: load
func.func @pairs(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[2 * %i] : memref<64xi32>
    %y = affine.load %a[2 * %i + 1] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// They are not, so a loop copies the elements in.
// CHECK: read @in0
// CHECK: store
// CHECK: load @in0[
func.func @halves(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 32] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}
