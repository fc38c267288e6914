// CYCLES: 15020
// The sum lives in memory, at an address that the inner loop does not change.
func.func @top(%alpha: i32, %beta: i32, %a: memref<20x30xi32>, %b: memref<30x25xi32>, %c: memref<20x25xi32>) {
  affine.for %i = 0 to 20 { affine.for %j = 0 to 25 {
    %0 = affine.load %c[%i, %j] : memref<20x25xi32>
    %1 = arith.muli %0, %beta : i32
    affine.store %1, %c[%i, %j] : memref<20x25xi32>
    affine.for %k = 0 to 30 {
      %x = affine.load %a[%i, %k] : memref<20x30xi32>
      %y = affine.load %b[%k, %j] : memref<30x25xi32>
      %ax = arith.muli %alpha, %x : i32
      %p = arith.muli %ax, %y : i32
      %o = affine.load %c[%i, %j] : memref<20x25xi32>
      %s = arith.addi %o, %p : i32
      affine.store %s, %c[%i, %j] : memref<20x25xi32>
    } } }
  return
}
