// RUN: opt --passes narrow-nest

// The sum of two bytes has nine bits.
// CHECK: %sum = addi %0, %1 : i9
func.func @bytes(%a: i8, %b: i8) -> i32 {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

// -----

// All bits can be set, and all are read.
// CHECK: %x = addi %a, %b : i32
func.func @whole(%a: i32, %b: i32) -> i32 {
  %x = arith.addi %a, %b : i32
  return %x : i32
}
