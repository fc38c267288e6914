// RUN: opt --memory dual --passes simplify-loops,rotate-loops,stream-arrays

// The second loop takes two elements in each iteration.
// CHECK: write %x, @t
// CHECK: read @t
// CHECK: read @t
// CHECK-NOT: @t[
func.func @pairs(%a: memref<64xi32>, %b: memref<64xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    affine.store %x, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 32 {
    %x = affine.load %t[2 * %i] : memref<64xi32>
    %y = affine.load %t[2 * %i + 1] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// It reads the two halves side by side.
// CHECK-NOT: write
// CHECK: load @t[
func.func @halves(%a: memref<64xi32>, %b: memref<64xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    affine.store %x, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 32 {
    %x = affine.load %t[%i] : memref<64xi32>
    %y = affine.load %t[%i + 32] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<64xi32>
  }
  return
}
