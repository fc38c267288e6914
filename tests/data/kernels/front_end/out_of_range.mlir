// RUN: sim
// A small array lives in registers, and its fault is still reported at the access.
func.func @top() -> i8 {
  %four = arith.constant 4 : index
  %local = memref.alloca() : memref<4xi8>
  %x = memref.load %local[%four] : memref<4xi8> // FAILS: out_of_range.mlir:6:
  return %x : i8
}
