// RUN: opt --passes expand-comparisons

// The borrow decides.
// CHECK: %2 = subi %0, %1 : i33
// CHECK: %x = extract %2 from 32
func.func @borrow(%a: i32, %b: i32) -> i1 {
  %x = arith.cmpi ult, %a, %b : i32
  return %x : i1
}

// -----

// Below a power of two, the high bits are zero.
// CHECK: %0 = extract %a from 4
// CHECK: %x = cmpi eq, %0, 0
func.func @power(%a: i32) -> i1 {
  %b = arith.constant 16 : i32
  %x = arith.cmpi ult, %a, %b : i32
  return %x : i1
}

// -----

// Six bits are a LUT or two.
// CHECK: %x = cmpi ult, %a, %b
func.func @small(%a: i3, %b: i3) -> i1 {
  %x = arith.cmpi ult, %a, %b : i3
  return %x : i1
}
