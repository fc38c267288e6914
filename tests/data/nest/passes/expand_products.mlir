// RUN: opt --passes expand-products

// Seven is eight less one.
// CHECK: %1 = concat %0, 0:i3
// CHECK: %x = subi %1, %a
// CHECK-NOT: muli
func.func @seven(%a: i32) -> i32 {
  %b = arith.constant 7 : i32
  %x = arith.muli %a, %b : i32
  return %x : i32
}

// -----

// A wide product takes three blocks.
// CHECK-COUNT-3: muli
func.func @wide(%a: i32, %b: i32) -> i32 {
  %x = arith.muli %a, %b : i32
  return %x : i32
}

// -----

// This one fits a block.
// CHECK: %x = muli %a, %b : i16
func.func @narrow(%a: i16, %b: i16) -> i16 {
  %x = arith.muli %a, %b : i16
  return %x : i16
}
