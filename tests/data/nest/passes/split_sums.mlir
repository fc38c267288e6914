// RUN: opt --passes simplify-loops,rotate-loops,split-sums

// One adder makes the partial sums, and another their total.
// CHECK: s_copies[
// CHECK-COUNT-2: addf
func.func @any_order(%xs: memref<100xf32>, %first: f32) -> f32 {
  %sum = affine.for %i = 0 to 100 iter_args(%s = %first) -> f32 {
    %x = affine.load %xs[%i] : memref<100xf32>
    %next = arith.addf %s, %x fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

// Every prefix is stored, so each must be computed.
// CHECK-NOT: s_copies
func.func @prefixes(%xs: memref<100xf32>, %first: f32) -> f32 {
  %sum = affine.for %i = 0 to 100 iter_args(%s = %first) -> f32 {
    %x = affine.load %xs[%i] : memref<100xf32>
    %next = arith.addf %s, %x fastmath<reassoc> : f32
    affine.store %next, %xs[%i] : memref<100xf32>
    affine.yield %next : f32
  }
  return %sum : f32
}

// -----

// The tree would take longer than a short loop.
// CHECK-NOT: copies
func.func @short(%xs: memref<8xf32>, %first: f32) -> f32 {
  %sum = affine.for %i = 0 to 8 iter_args(%s = %first) -> f32 {
    %x = affine.load %xs[%i] : memref<8xf32>
    %next = arith.addf %s, %x fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
