// RUN: opt --passes simplify-loops,rotate-loops,forward-stores

// Each iteration loads what the one before has stored.
// CHECK: %stored = phi false, next true
// CHECK: %stored_1 = phi undefined, next %y
// CHECK: select %stored, %stored_1, %x
func.func @prefix(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c15 = arith.constant 15 : index
  scf.for %i = %c0 to %c15 step %c1 {
    %j = arith.addi %i, %c1 : index
    %x = memref.load %a[%i] : memref<16xi32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %a[%j] : memref<16xi32>
  }
  return
}

// -----

// Each iteration has an element of its own.
// CHECK-COUNT-1: = phi
// CHECK-NOT: select
func.func @apart(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c16 step %c1 {
    %x = memref.load %a[%i] : memref<16xi32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %a[%i] : memref<16xi32>
  }
  return
}
