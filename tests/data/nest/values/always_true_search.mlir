// if (key != 0) for (i = 3; i >= -128 && a[i & 3] != key; i--) a[i & 3]++;  return i;
// The loop runs ahead of its exit. It would not find the key 0 for a long time, and must not store.
func.func @search(%a: memref<4xi32>, %key: i32) -> i8 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i8
  %step = arith.constant -1 : i8
  %least = arith.constant -128 : i8
  %enter = arith.cmpi ne, %key, %zero : i32
  %found = scf.if %enter -> i8 {
    %end:3 = scf.while (%i = %three) : (i8) -> (i8, index, i32) {
      %within = arith.cmpi sge, %i, %least : i8
      %low = arith.andi %i, %three : i8
      %at = arith.index_castui %low : i8 to index
      %x = memref.load %a[%at] : memref<4xi32>
      %differs = arith.cmpi ne, %x, %key : i32
      %more = arith.andi %within, %differs : i1
      scf.condition(%more) %i, %at, %x : i8, index, i32
    } do {
    ^bb0(%i: i8, %at: index, %x: i32):
      %y = arith.addi %x, %one : i32
      memref.store %y, %a[%at] : memref<4xi32>
      %next = arith.addi %i, %step : i8
      scf.yield %next : i8
    }
    scf.yield %end#0 : i8
  } else {
    scf.yield %three : i8
  }
  return %found : i8
}
