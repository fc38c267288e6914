// CYCLES: 1005
// The exit waits for a load. Random data never holds the key.
func.func @top(%p: memref<1000xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %key = arith.constant 12345 : i32
  cf.br ^h(%c0 : index)
^h(%i: index):
  %m = arith.cmpi slt, %i, %n : index
  cf.cond_br %m, ^b, ^x(%n : index)
^b:
  %v = memref.load %p[%i] : memref<1000xi32>
  %e = arith.cmpi eq, %v, %key : i32
  %j = arith.addi %i, %c1 : index
  cf.cond_br %e, ^x(%i : index), ^h(%j : index)
^x(%r: index):
  return %r : index
}
