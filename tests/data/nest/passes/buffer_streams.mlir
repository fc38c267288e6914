// RUN: opt --memory in0=stream --passes simplify-loops,rotate-loops,stream-memories,buffer-streams

// CHECK: load @in0_copy[
// CHECK-NOT: @in0[
func.func @halves(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 32] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// A load that moves backwards stays, and is refused later.
// CHECK-NOT: @in0_copy
// CHECK: load @in0[
func.func @backwards(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[63 - %i] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}
