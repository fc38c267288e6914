// RUN: sim
// The first test of `%v` never holds, and the second repeats the branch that chose `%v`.
func.func @top(%c: i1, %x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %three = arith.constant 3 : i8
  cf.cond_br %c, ^set, ^clear
^set:
  cf.br ^first(%one : i8)
^clear:
  cf.br ^first(%three : i8)
^first(%v: i8):
  %is_zero = arith.cmpi eq, %v, %zero : i8
  cf.cond_br %is_zero, ^never, ^second
^never:
  cf.br ^end(%zero : i8)
^second:
  %is_one = arith.cmpi eq, %v, %one : i8
  cf.cond_br %is_one, ^left, ^right
^left:
  cf.br ^end(%x : i8)
^right:
  cf.br ^end(%y : i8)
^end(%result: i8):
  return %result : i8
}
