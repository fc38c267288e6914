// Twice: if (r < 1000) { best = k; for (i < 4) if (a[i] < a[best & 3]) best = i;  r = 3 * r + best; }
// The element at `best` is loaded before the inner loop, and ahead of the test of r. Only the low
// bits of k are its address.
func.func @least(%a: memref<4xi8>, %k: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %limit = arith.constant 1000 : i32
  %total = scf.for %j = %zero to %two step %one iter_args(%r = %zero) -> i32 : i32 {
    %enter = arith.cmpi slt, %r, %limit : i32
    %after = scf.if %enter -> i32 {
      %found = scf.for %i = %zero to %four step %one iter_args(%best = %k) -> i32 : i32 {
        %low = arith.andi %best, %three : i32
        %kept = arith.index_castui %low : i32 to index
        %at = arith.index_castui %i : i32 to index
        %x = memref.load %a[%at] : memref<4xi8>
        %y = memref.load %a[%kept] : memref<4xi8>
        %less = arith.cmpi ult, %x, %y : i8
        %next = arith.select %less, %i, %best : i32
        scf.yield %next : i32
      }
      %scaled = arith.muli %r, %three : i32
      %sum = arith.addi %scaled, %found : i32
      scf.yield %sum : i32
    } else {
      scf.yield %r : i32
    }
    scf.yield %after : i32
  }
  return %total : i32
}
