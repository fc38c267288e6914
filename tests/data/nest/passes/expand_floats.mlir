// RUN: opt --passes simplify-loops,rotate-loops,expand-floats

// A division by a power of two is a product.
// CHECK-NOT: divf
// CHECK: mulf
func.func @halve(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %half = arith.divf %x, %two : f32
  return %half : f32
}

// -----

// Where every call needs a root, it is left for `pipeline-floats`.
// CHECK-NOT: loop
// CHECK: sqrt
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

// -----

// So it does on a recurrence through memory.
// CHECK: %step = phi 0
func.func @through_memory(%a: memref<65xf16>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<65xf16>
    %root = math.sqrt %x : f16
    affine.store %root, %a[%i + 1] : memref<65xf16>
  }
  return
}

// -----

// And in a loop that takes little of the time even so.
// CHECK: %step = phi 0
// CHECK: divf
func.func @cold(%a: memref<4xf16>, %b: memref<1000xf16>, %d: f16) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i] : memref<4xf16>
    %root = math.sqrt %x : f16
    affine.store %root, %a[%i] : memref<4xf16>
  }
  affine.for %i = 0 to 1000 {
    %x = affine.load %b[%i] : memref<1000xf16>
    %q = arith.divf %x, %d : f16
    affine.store %q, %b[%i] : memref<1000xf16>
  }
  return
}
