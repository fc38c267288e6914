// if (x != 0) { i = x; do a[0] += ++i; while (i > 255); }
// The body runs once where the guard holds, and else not at all.
func.func @once(%a: memref<1xi8>, %x: i8) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %most = arith.constant 255 : i8
  %enter = arith.cmpi ne, %x, %zero : i8
  cf.cond_br %enter, ^body(%x : i8), ^done
^body(%i: i8):
  %next = arith.addi %i, %one : i8
  %old = memref.load %a[%c0] : memref<1xi8>
  %new = arith.addi %old, %next : i8
  memref.store %new, %a[%c0] : memref<1xi8>
  %again = arith.cmpi ugt, %next, %most : i8
  cf.cond_br %again, ^body(%next : i8), ^done
^done:
  return
}
