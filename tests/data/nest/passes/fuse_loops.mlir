// RUN: opt --memory dual --passes simplify-loops,rotate-loops,fuse-loops

// The second loop lags by one iteration, and a register takes the array's place.
// CHECK: loop {
// CHECK: phi undefined
// CHECK-NOT: @t[
// CHECK-NOT: loop {
func.func @neighbours(%a: memref<64xi32>, %b: memref<63xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    affine.store %x, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 63 {
    %x = affine.load %t[%i] : memref<64xi32>
    %y = affine.load %t[%i + 1] : memref<64xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %b[%i] : memref<63xi32>
  }
  return
}

// -----

// The second loop starts with the element that the first stores last.
// CHECK: @t[
// CHECK: loop {
// CHECK: load @t[
func.func @reversed(%a: memref<64xi32>, %b: memref<64xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    affine.store %x, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 64 {
    %x = affine.load %t[63 - %i] : memref<64xi32>
    affine.store %x, %b[%i] : memref<64xi32>
  }
  return
}
