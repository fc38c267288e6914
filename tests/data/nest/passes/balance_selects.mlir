// RUN: opt --passes simplify-loops,rotate-loops,unroll-loops,balance-selects

// Neighbours are combined, with their conditions.
// CHECK-NOT: loop
// CHECK-COUNT-14: = ori
func.func @long(%x: i8, %y: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %y) -> i8 {
    %k = arith.index_cast %i : index to i8
    %here = arith.cmpi eq, %x, %k : i8
    %next = arith.select %here, %k, %s : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// -----

// A shorter chain needs no gates for its conditions.
// CHECK-NOT: loop
// CHECK-NOT: = ori
// CHECK-COUNT-15: select
func.func @short(%x: i8, %y: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c15 = arith.constant 15 : index
  %r = scf.for %i = %c0 to %c15 step %c1 iter_args(%s = %y) -> i8 {
    %k = arith.index_cast %i : index to i8
    %here = arith.cmpi eq, %x, %k : i8
    %next = arith.select %here, %k, %s : i8
    scf.yield %next : i8
  }
  return %r : i8
}
