// CYCLES: 1035
// 980 iterations, in loops that must wait for each other, with a division by a constant.
func.func @top(%a: memref<100xi32>, %b: memref<100xi32>) {
  %c3 = arith.constant 3 : i32
  affine.for %t = 0 to 5 {
    affine.for %j = 1 to 99 {
      %x = affine.load %a[%j - 1] : memref<100xi32>
      %y = affine.load %a[%j] : memref<100xi32>
      %w = affine.load %a[%j + 1] : memref<100xi32>
      %s = arith.addi %x, %y : i32
      %u = arith.addi %s, %w : i32
      %v = arith.divsi %u, %c3 : i32
      affine.store %v, %b[%j] : memref<100xi32>
    }
    affine.for %j = 1 to 99 {
      %x = affine.load %b[%j] : memref<100xi32>
      affine.store %x, %a[%j] : memref<100xi32>
    }
  }
  return
}
