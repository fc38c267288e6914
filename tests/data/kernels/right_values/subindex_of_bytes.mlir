// RUN: sim
// One element of the view is four words of its memory.
func.func @top(%bytes: memref<8xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %words = memref.view %bytes[%c0][] : memref<8xi8> to memref<2xi32>
  %rest = "polygeist.subindex"(%words, %c1) : (memref<2xi32>, index) -> memref<?xi32>
  %word = affine.load %rest[0] : memref<?xi32>
  return %word : i32
}
