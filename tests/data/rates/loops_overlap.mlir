// CYCLES: 430
// Two inner loops work on different rows at once.
func.func @top(%a: memref<20x20xi32>, %x: memref<20xi32>, %y: memref<20xi32>) {
  %t = memref.alloca() : memref<20xi32>
  %z = arith.constant 0 : i32
  affine.for %i = 0 to 20 {
    affine.store %z, %t[%i] : memref<20xi32>
    affine.for %j = 0 to 20 {
      %0 = affine.load %t[%i] : memref<20xi32>
      %1 = affine.load %a[%i, %j] : memref<20x20xi32>
      %2 = affine.load %x[%j] : memref<20xi32>
      %3 = arith.muli %1, %2 : i32
      %4 = arith.addi %0, %3 : i32
      affine.store %4, %t[%i] : memref<20xi32>
    }
    affine.for %j = 0 to 20 {
      %0 = affine.load %y[%j] : memref<20xi32>
      %1 = affine.load %a[%i, %j] : memref<20x20xi32>
      %2 = affine.load %t[%i] : memref<20xi32>
      %3 = arith.muli %1, %2 : i32
      %4 = arith.addi %0, %3 : i32
      affine.store %4, %y[%j] : memref<20xi32>
    }
  }
  return
}
