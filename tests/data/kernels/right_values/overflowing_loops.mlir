// RUN: sim --runs 2
// The last step of each loop passes the end of its type. Each gives its trips and its last index.
func.func @top(%low: i8, %high: i8, %step: i8, %from: index) -> (i32, i32, i8, i32, i8, i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : i8
  %c100 = arith.constant 100 : i8
  %c127 = arith.constant 127 : i8
  %fixed = scf.for %i = %c0 to %c127 step %c100 iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %signed:2 = scf.for %i = %low to %high step %step iter_args(%n = %zero, %last = %c0) -> (i32, i8) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next, %i : i32, i8
  }
  %unsigned:2 = scf.for unsigned %i = %low to %high step %step iter_args(%n = %zero, %last = %c0) -> (i32, i8) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next, %i : i32, i8
  }
  %affine = affine.for %i = %from to 9223372036854775807 step 4 iter_args(%n = %zero) -> i32 {
    %next = arith.addi %n, %one : i32
    affine.yield %next : i32
  }
  %most = arith.constant 9223372036854775807 : index
  %c3 = arith.constant 3 : index
  %parallel = scf.parallel (%i) = (%from) to (%most) step (%c3) init (%zero) -> i32 {
    scf.reduce(%one : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %fixed, %signed#0, %signed#1, %unsigned#0, %unsigned#1, %affine, %parallel : i32, i32, i8, i32, i8, i32, i32
}
