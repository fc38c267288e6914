// CYCLES: 506
// One address rises and one falls, and they never meet.
func.func @top(%a: memref<1000xi32>) {
  affine.for %j = 0 to 500 {
      %x = affine.load %a[%j] : memref<1000xi32>
      %y = affine.load %a[999 - %j] : memref<1000xi32>
      affine.store %y, %a[%j] : memref<1000xi32>
      affine.store %x, %a[999 - %j] : memref<1000xi32>
  }
  return
}
