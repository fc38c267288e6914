// RUN: opt --passes simplify-loops,rotate-loops,unroll-loops

// Three trips become three ops.
// CHECK-NOT: loop
// CHECK-COUNT-3: muli
func.func @short(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%s = %x) -> i8 {
    %t = arith.muli %s, %s : i8
    scf.yield %t : i8
  }
  return %r : i8
}

// -----

// There are too many trips.
// CHECK: loop {
// CHECK-COUNT-1: muli
func.func @long(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %r = scf.for %i = %c0 to %c100 step %c1 iter_args(%s = %x) -> i8 {
    %t = arith.muli %s, %s : i8
    scf.yield %t : i8
  }
  return %r : i8
}

// -----

// Each copy of an access would need a port.
// CHECK: loop {
// CHECK-COUNT-1: store
func.func @stores(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    memref.store %x, %a[%i] : memref<16xi32>
  }
  return
}

// -----

// The factor does not divide the trips, so the last copy has a predicate.
// CHECK: loop {
// CHECK-COUNT-3: store
// CHECK-COUNT-1: ] if
func.func @by_three(%a: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  } {unroll = 3}
  return
}

// -----

// A loop that is to be pipelined loses its inner loops.
// CHECK-COUNT-1: loop {
// CHECK-COUNT-4: store
func.func @pipelined(%a: memref<8x4xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      affine.store %x, %a[%i, %j] : memref<8x4xi32>
    }
  } {pipeline_ii = 2}
  return
}
