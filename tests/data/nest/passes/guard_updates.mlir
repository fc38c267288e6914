// RUN: opt --passes simplify-loops,rotate-loops,guard-updates

// The word is set before the loop, updated in it under the condition, and read after it.
// CHECK: s_copies[false]
// CHECK: %large = cmpf ogt
// CHECK: s_copies[false] if %large
// CHECK: addf
// CHECK: s_copies[false] if %large
// CHECK: s_copies[false]
func.func @rare(%xs: memref<100xf32>, %level: f32) -> f32 {
  %sum = affine.for %i = 0 to 100 iter_args(%s = %level) -> f32 {
    %x = affine.load %xs[%i] : memref<100xf32>
    %large = arith.cmpf ogt, %x, %level : f32
    %added = arith.addf %s, %x : f32
    %next = arith.select %large, %added, %s : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

// The condition reads the sum, so every iteration needs it.
// CHECK-NOT: s_copies
func.func @saturating(%xs: memref<100xf32>, %level: f32) -> f32 {
  %sum = affine.for %i = 0 to 100 iter_args(%s = %level) -> f32 {
    %x = affine.load %xs[%i] : memref<100xf32>
    %small = arith.cmpf olt, %s, %x : f32
    %added = arith.addf %s, %x : f32
    %next = arith.select %small, %added, %s : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
