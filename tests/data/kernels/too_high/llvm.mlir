func.func @top(%a: i32, %b: i32) -> i32 {
  %sum = llvm.add %a, %b : i32
  %product = arith.muli %sum, %a : i32
  return %product : i32
}
