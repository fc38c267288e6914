// RUN: sim
// A clone of bytes is filled byte by byte, although only a view of words reads it.
func.func @top(%bytes: memref<8xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %copy = bufferization.clone %bytes : memref<8xi8> to memref<8xi8>
  %words = memref.view %copy[%c0][] : memref<8xi8> to memref<2xi32>
  %word = affine.load %words[1] : memref<2xi32>
  return %word : i32
}
