// RUN: opt --memory dual --passes simplify-loops,rotate-loops,fuse-loops,limit-operators

// The second loop's limit holds for the fused one.
// CHECK: unit 0 = 1 x multiplier
// CHECK: loop {
// CHECK-NOT: loop {
// CHECK-NOT: muli
func.func @powers(%a: memref<64xi32>, %b: memref<64xi32>, %k: i32) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    affine.store %x, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 64 {
    %x = affine.load %t[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    %z = arith.muli %y, %k : i32
    %w = arith.muli %z, %x : i32
    affine.store %w, %b[%i] : memref<64xi32>
  } {shakedown.multipliers = 1}
  return
}
