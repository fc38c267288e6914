// The loop's condition folds to false, so nothing reads its guard, which takes several stages.
func.func @top(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %product = arith.muli %a, %b : i32
  %square = arith.muli %product, %product : i32
  %enters = arith.cmpi ugt, %square, %b : i32
  cf.cond_br %enters, ^loop(%zero : i32), ^done
^loop(%i: i32):
  %again = arith.cmpi sgt, %i, %zero : i32
  %next = arith.maxsi %i, %zero : i32
  cf.cond_br %again, ^loop(%next : i32), ^done
^done:
  return %a : i32
}
