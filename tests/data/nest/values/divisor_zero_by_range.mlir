// A byte divided by 300 is always 0, and only range analysis sees that.
func.func @divide(%a: i32, %byte: i8) -> (i32, i32, i32) {
  %wide = arith.extui %byte : i8 to i32
  %limit = arith.constant 300 : i32
  %zero = arith.divui %wide, %limit : i32
  %quotient = arith.divui %a, %zero : i32
  %signed = arith.divsi %a, %zero : i32
  %remainder = arith.remui %a, %zero : i32
  return %quotient, %signed, %remainder : i32, i32, i32
}
