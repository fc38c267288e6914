// CYCLES: 1005
// The same search, with its two tests joined by a branch.
func.func @top(%p: memref<1000xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %key = arith.constant 12345 : i32
  %false = arith.constant false
  %r = scf.while (%i = %c0) : (index) -> index {
    %m = arith.cmpi slt, %i, %n : index
    %go = scf.if %m -> i1 {
      %v = memref.load %p[%i] : memref<1000xi32>
      %e = arith.cmpi ne, %v, %key : i32
      scf.yield %e : i1
    } else { scf.yield %false : i1 }
    scf.condition(%go) %i : index
  } do {
  ^bb0(%i: index):
    %j = arith.addi %i, %c1 : index
    scf.yield %j : index
  }
  return %r : index
}
