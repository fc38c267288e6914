// CYCLES: 1035
// A table entry from its left, upper and upper left neighbours.
func.func @top(%a: memref<32xi8>, %b: memref<32xi8>, %d: memref<33x33xi32>) {
  %one = arith.constant 1 : i32
  affine.for %i = 1 to 33 { affine.for %j = 1 to 33 {
      %x = affine.load %a[%i - 1] : memref<32xi8>
      %y = affine.load %b[%j - 1] : memref<32xi8>
      %e = arith.cmpi eq, %x, %y : i8
      %nw = affine.load %d[%i - 1, %j - 1] : memref<33x33xi32>
      %n = affine.load %d[%i - 1, %j] : memref<33x33xi32>
      %w = affine.load %d[%i, %j - 1] : memref<33x33xi32>
      %m = arith.maxsi %n, %w : i32
      %p = arith.addi %nw, %one : i32
      %r = arith.select %e, %p, %m : i32
      affine.store %r, %d[%i, %j] : memref<33x33xi32>
  } }
  return
}
