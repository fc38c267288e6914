// RUN: opt --passes simplify-loops,rotate-loops,interleave-reductions

// Each row's sum waits in a memory for its next turn.
// CHECK: load
// CHECK: s_copies[
// CHECK: addf
// CHECK: s_copies[
func.func @rows(%m: memref<8x100xf32>, %out: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 8 {
    %sum = affine.for %j = 0 to 100 iter_args(%s = %zero) -> f32 {
      %x = affine.load %m[%i, %j] : memref<8x100xf32>
      %next = arith.addf %s, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum, %out[%i] : memref<8xf32>
  }
  return
}

// -----

// Each row starts from the sum of the row before.
// CHECK-NOT: s_copies
func.func @dependent(%m: memref<8x100xf32>, %out: memref<9xf32>) {
  affine.for %i = 0 to 8 {
    %first = affine.load %out[%i] : memref<9xf32>
    %sum = affine.for %j = 0 to 100 iter_args(%s = %first) -> f32 {
      %x = affine.load %m[%i, %j] : memref<8x100xf32>
      %next = arith.addf %s, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum, %out[%i + 1] : memref<9xf32>
  }
  return
}
