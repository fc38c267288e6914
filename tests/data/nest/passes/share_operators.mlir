// RUN: opt --memory single --passes simplify-loops,rotate-loops,share-operators

// Two loads from one port leave two cycles, so one multiplier does both products.
// CHECK: unit 0 = 1 x multiplier
// CHECK: %p = unit 0 (%x, %y)
// CHECK: %q = unit 0 (%y, %p)
// CHECK-NOT: muli
func.func @two_cycles(%a: memref<64xi32>, %out: memref<32xi32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 32] : memref<64xi32>
    %p = arith.muli %x, %y : i32
    %q = arith.muli %y, %p : i32
    affine.store %q, %out[%i] : memref<32xi32>
  }
  return
}

// -----

// A quotient and a remainder of the same values are one request.
// CHECK: unit 0 = 1 x divider
// CHECK-COUNT-2: = unit 0 (
// CHECK-NOT: divui
// CHECK-NOT: remui
func.func @two_loops(%a: memref<32xi16>, %b: memref<32xi16>, %d: i16) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<32xi16>
    %q = arith.divui %x, %d : i16
    %r = arith.remui %x, %d : i16
    %both = arith.xori %q, %r : i16
    affine.store %both, %b[%i] : memref<32xi16>
  }
  affine.for %i = 0 to 32 {
    %x = affine.load %b[%i] : memref<32xi16>
    %q = arith.divui %d, %x : i16
    affine.store %q, %a[%i] : memref<32xi16>
  }
  return
}

// -----

// At one iteration a cycle, each product keeps its own multiplier.
// CHECK-NOT: unit
// CHECK-COUNT-2: muli
func.func @one_cycle(%a: memref<32xi32>, %out: memref<32xi32>, %y: i32) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<32xi32>
    %p = arith.muli %x, %y : i32
    %q = arith.muli %x, %p : i32
    affine.store %q, %out[%i] : memref<32xi32>
  }
  return
}

// -----

// Products of three bits cost less than the selects would.
// CHECK-NOT: unit
// CHECK-COUNT-2: muli
func.func @small(%a: memref<64xi3>, %out: memref<32xi3>, %z: i3) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xi3>
    %y = affine.load %a[%i + 32] : memref<64xi3>
    %p = arith.muli %x, %y : i3
    %q = arith.muli %z, %p : i3
    affine.store %q, %out[%i] : memref<32xi3>
  }
  return
}

// -----

// A sum and a difference of floats take turns on one adder.
// CHECK: unit 0 = 1 x addf
// CHECK-COUNT-2: = unit 0 (
// CHECK-NOT: subf
func.func @floats(%a: memref<64xf32>, %out: memref<32xf32>) {
  affine.for %i = 0 to 32 {
    %x = affine.load %a[%i] : memref<64xf32>
    %y = affine.load %a[%i + 32] : memref<64xf32>
    %s = arith.addf %x, %y : f32
    %d = arith.subf %s, %x : f32
    affine.store %d, %out[%i] : memref<32xf32>
  }
  return
}
