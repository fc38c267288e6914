// CYCLES: 4900
// Addresses that only count, and meet now and then.
func.func @top(%p: memref<16x16xi32>) {
  affine.for %k = 0 to 16 { affine.for %i = 0 to 16 { affine.for %j = 0 to 16 {
      %x = affine.load %p[%i, %k] : memref<16x16xi32>
      %y = affine.load %p[%k, %j] : memref<16x16xi32>
      %o = affine.load %p[%i, %j] : memref<16x16xi32>
      %s = arith.addi %x, %y : i32
      %m = arith.minsi %s, %o : i32
      affine.store %m, %p[%i, %j] : memref<16x16xi32>
    } } }
  return
}
