// RUN: opt --passes simplify-loops,rotate-loops,scalar-replace

// The least element so far is carried beside its index.
// CHECK: %0 = load @in0[0]
// CHECK: loop {
// CHECK: %y = phi %0, next %3
// CHECK-COUNT-1: load
// CHECK: %3 = select %less, %x, %y
func.func @least(%a: memref<16xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %c0) -> index {
    %x = memref.load %a[%i] : memref<16xi32>
    %y = memref.load %a[%s] : memref<16xi32>
    %less = arith.cmpi slt, %x, %y : i32
    %best = arith.select %less, %i, %s : index
    scf.yield %best : index
  }
  return %r : index
}

// -----

// A store may change it.
// CHECK: loop {
// CHECK: %y = load @in0[%s]
func.func @stored(%a: memref<16xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %c0) -> index {
    %x = memref.load %a[%i] : memref<16xi32>
    %y = memref.load %a[%s] : memref<16xi32>
    %less = arith.cmpi slt, %x, %y : i32
    %best = arith.select %less, %i, %s : index
    memref.store %y, %a[%i] : memref<16xi32>
    scf.yield %best : index
  }
  return %r : index
}
