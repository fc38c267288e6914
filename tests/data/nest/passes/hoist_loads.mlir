// RUN: opt --passes simplify-loops,rotate-loops,hoist-loads

// The loop does not change the element.
// CHECK: %x = load @in0[%k] : i32
// CHECK: loop {
// CHECK-NOT: load
func.func @invariant(%a: memref<16xi32>, %b: memref<16xi32>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c16 step %c1 {
    %x = memref.load %a[%k] : memref<16xi32>
    memref.store %x, %b[%i] : memref<16xi32>
  }
  return
}

// -----

// A loop without trips must not load an address that may be out of range.
// CHECK: %x = load @in0[%k] if %0
// CHECK: loop if %0 {
// CHECK-NOT: load
func.func @guarded(%a: memref<16xi32>, %b: memref<16xi32>, %k: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%k] : memref<16xi32>
    memref.store %x, %b[%i] : memref<16xi32>
  }
  return
}

// -----

// The loop may store to the element.
// CHECK: loop {
// CHECK: %x = load @in0[%k]
func.func @stored(%a: memref<16xi32>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c16 step %c1 {
    %x = memref.load %a[%k] : memref<16xi32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %a[%i] : memref<16xi32>
  }
  return
}
