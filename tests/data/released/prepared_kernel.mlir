// From the first release: opt --passes prepare-kernels
func.func @k(%0: memref<8xi8>, %g: i8, %key: i8) -> (i8) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c2 = arith.constant 2 : i8
  %p = arith.cmpi ugt, %g, %c2 : i8
  cf.cond_br %p, ^bb1, ^bb5
^bb1:
  cf.br ^bb2(%c0 : i8)
^bb2(%i: i8):
  %x = arith.extui %i : i8 to i64
  %1 = arith.index_cast %x : i64 to index
  %v = memref.load %0[%1] : memref<8xi8>
  %ne = arith.cmpi ne, %v, %key : i8
  cf.cond_br %ne, ^bb3, ^bb4
^bb3:
  %x_1 = arith.extui %i : i8 to i64
  %w = arith.addi %v, %c1 : i8
  %2 = arith.index_cast %x_1 : i64 to index
  memref.store %w, %0[%2] : memref<8xi8>
  %j = arith.addi %i, %c1 : i8
  cf.br ^bb2(%j : i8)
^bb4:
  cf.br ^bb6(%i : i8)
^bb5:
  cf.br ^bb6(%c0 : i8)
^bb6(%r: i8):
  return %r : i8
}
