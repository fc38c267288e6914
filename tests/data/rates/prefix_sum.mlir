// CYCLES: 1005
// Each iteration loads what the last one stored.
func.func @top(%p: memref<1000xi32>) {
  affine.for %j = 1 to 1000 {
      %x = affine.load %p[%j - 1] : memref<1000xi32>
      %y = affine.load %p[%j] : memref<1000xi32>
      %s = arith.addi %x, %y : i32
      affine.store %s, %p[%j] : memref<1000xi32>
  }
  return
}
