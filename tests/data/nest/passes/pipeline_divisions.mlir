// RUN: opt --passes pipeline-divisions

// A pipeline takes one subtraction for each bit, and gives the quotient and the remainder.
// CHECK-NOT: loop
// CHECK-NOT: divui
// CHECK-NOT: remui
// CHECK-COUNT-4: subi
func.func @both(%a: i4, %b: i4) -> (i4, i4) {
  %x = arith.divui %a, %b : i4
  %y = arith.remui %a, %b : i4
  return %x, %y : i4, i4
}

// -----

// Past 129 bits the division stays.
// CHECK: %x = divui %a, %b : i130
func.func @wide(%a: i130, %b: i130) -> i130 {
  %x = arith.divui %a, %b : i130
  return %x : i130
}
