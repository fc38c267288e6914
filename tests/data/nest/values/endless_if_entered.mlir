// for (j = 0; j < 3; j++) { if (x == 1) for (i = 0; i <= 255; i++) sum += i;  sum += x; }
// Only its counter could end the inner loop, and never does. No call enters it.
func.func @skipped(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %three = arith.constant 3 : i8
  %most = arith.constant 255 : i8
  %enter = arith.cmpi eq, %x, %one : i8
  %total = scf.for %j = %zero to %three step %one iter_args(%before = %zero) -> i8 : i8 {
    %inner = scf.if %enter -> i8 {
      %end:2 = scf.while (%i = %zero, %sum = %before) : (i8, i8) -> (i8, i8) {
        %within = arith.cmpi ule, %i, %most : i8
        scf.condition(%within) %i, %sum : i8, i8
      } do {
      ^bb0(%i: i8, %sum: i8):
        %next = arith.addi %i, %one : i8
        %more = arith.addi %sum, %i : i8
        scf.yield %next, %more : i8, i8
      }
      scf.yield %end#1 : i8
    } else {
      scf.yield %before : i8
    }
    %after = arith.addi %inner, %x : i8
    scf.yield %after : i8
  }
  return %total : i8
}
