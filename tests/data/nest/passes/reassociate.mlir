// RUN: opt --passes simplify-loops,rotate-loops,reassociate

// The recurrence passes through the last addition alone.
// CHECK: %2 = addi %k, %x
// CHECK: %u = addi %s, %2
func.func @sum(%a: memref<16xi32>, %k: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %k) -> i32 {
    %x = memref.load %a[%i] : memref<16xi32>
    %t = arith.addi %s, %x : i32
    %u = arith.addi %t, %k : i32
    scf.yield %u : i32
  }
  return %r : i32
}

// -----

// The partial sum has another reader.
// CHECK: %t = addi %s, %x
// CHECK: %u = addi %k, %t
func.func @stored(%a: memref<16xi32>, %k: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %k) -> i32 {
    %x = memref.load %a[%i] : memref<16xi32>
    %t = arith.addi %s, %x : i32
    %u = arith.addi %t, %k : i32
    memref.store %t, %a[%i] : memref<16xi32>
    scf.yield %u : i32
  }
  return %r : i32
}

// -----

// A second guarded term is masked, and its addition waits for no select of the sum.
// CHECK: %v = addi
func.func @guarded(%s: i32, %x: i32, %y: i32, %p: i1, %q: i1) -> i32 {
  %a = arith.addi %s, %x : i32
  %t = arith.select %p, %a, %s : i32
  %b = arith.addi %t, %y : i32
  %v = arith.select %q, %b, %t : i32
  return %v : i32
}
