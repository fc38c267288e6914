// RUN: opt --passes simplify-loops,rotate-loops,unroll-loops,flatten-xors

// Eight steps of a CRC need no select.
// CHECK-NOT: select
// CHECK-NOT: loop
// CHECK-COUNT-8: andi
func.func @deep(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %one = arith.constant 1 : i8
  %poly = arith.constant 0x8c : i8
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %x) -> i8 {
    %half = arith.shrui %s, %one : i8
    %low = arith.trunci %s : i8 to i1
    %mixed = arith.xori %half, %poly : i8
    %next = arith.select %low, %mixed, %half : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// -----

// Two steps are shallow enough.
// CHECK-COUNT-2: select
func.func @shallow(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i8
  %poly = arith.constant 0x8c : i8
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %x) -> i8 {
    %half = arith.shrui %s, %one : i8
    %low = arith.trunci %s : i8 to i1
    %mixed = arith.xori %half, %poly : i8
    %next = arith.select %low, %mixed, %half : i8
    scf.yield %next : i8
  }
  return %r : i8
}
