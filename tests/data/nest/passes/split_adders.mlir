// RUN: opt --passes split-adders --target ice40

// The carry out of the low half enters the high half through an extra low bit.
// CHECK: addi
// CHECK: : i25
// CHECK: addi
// CHECK: : i25
// CHECK: %x = concat
func.func @sum(%a: i48, %b: i48) -> i48 {
  %x = arith.addi %a, %b : i48
  return %x : i48
}

// -----

// Each piece of an accumulator has its own phi.
// CHECK: phi
// CHECK: : i24
// CHECK: phi
// CHECK: : i24
// CHECK-COUNT-2: subi
func.func @total(%a: i48, %n: i8) -> i48 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %last = scf.for %i = %zero to %n step %one iter_args(%s = %a) -> i48 : i8 {
    %next = arith.subi %s, %a : i48
    scf.yield %next : i48
  }
  return %last : i48
}

// -----

// The halves of a comparison do not wait for each other.
// CHECK-COUNT-2: subi
// CHECK: cmpi eq
// CHECK: andi
// CHECK: %x = ori
func.func @less(%a: i48, %b: i48) -> i1 {
  %x = arith.cmpi ult, %a, %b : i48
  return %x : i1
}

// -----

// This one meets the period.
// CHECK: %x = addi %a, %b : i32
func.func @narrow(%a: i32, %b: i32) -> i32 {
  %x = arith.addi %a, %b : i32
  return %x : i32
}
