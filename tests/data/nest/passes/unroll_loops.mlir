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
