// RUN: opt --passes simplify-loops,rotate-loops,expand-floats

// A division by a power of two is a product, and that only changes the exponent.
// CHECK-NOT: divf
// CHECK-NOT: %remainder
// CHECK-NOT: muli
func.func @halve(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %half = arith.divf %x, %two : f32
  return %half : f32
}

// -----

// Where every call needs a root, it is a pipeline.
// CHECK-NOT: loop
// CHECK-NOT: sqrt
func.func @pipeline(%x: f16) -> f16 {
  %root = math.sqrt %x : f16
  return %root : f16
}

// -----

// On a recurrence, a loop takes one bit in each iteration.
// CHECK: %s = phi
// CHECK: loop
// CHECK: %step = phi 0
func.func @recurrence(%x: f16) -> f16 {
  %last = affine.for %i = 0 to 100 iter_args(%s = %x) -> f16 {
    %root = math.sqrt %s : f16
    affine.yield %root : f16
  }
  return %last : f16
}
