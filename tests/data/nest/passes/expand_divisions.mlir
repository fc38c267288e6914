// RUN: opt --passes simplify-loops,rotate-loops,expand-divisions

// A constant divisor gives a product.
// CHECK: %1 = muli %0, 3435973837
// CHECK: extract %1 from 35
// CHECK-NOT: divui
func.func @constant(%a: i32) -> i32 {
  %b = arith.constant 10 : i32
  %x = arith.divui %a, %b : i32
  return %x : i32
}

// -----

// Where every iteration divides, a division of the magnitudes is left for `pipeline-divisions`.
// CHECK-NOT: loop
// CHECK-NOT: divsi
// CHECK-COUNT-1: divui
func.func @magnitudes(%a: i4, %b: i4) -> i4 {
  %x = arith.divsi %a, %b : i4
  return %x : i4
}

// -----

// On a recurrence, a loop takes one bit in each iteration.
// CHECK: %s = phi %x
// CHECK: loop if %0 {
// CHECK: %remainder = phi 0
// CHECK-COUNT-1: subi
// CHECK-NOT: divui
func.func @recurrence(%x: i8, %n: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i8 {
    %t = arith.divui %x, %s : i8
    scf.yield %t : i8
  }
  return %r : i8
}

// -----

// Past 129 bits the division stays.
// CHECK: %x = divui %a, %b : i130
func.func @wide(%a: i130, %b: i130) -> i130 {
  %x = arith.divui %a, %b : i130
  return %x : i130
}
