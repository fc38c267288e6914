// CYCLES: 640
// 496 iterations; each row needs the result of the row before.
func.func @top(%l: memref<32x32xi32>, %x: memref<32xi32>, %b: memref<32xi32>) {
  affine.for %i = 0 to 32 {
    %v = affine.load %b[%i] : memref<32xi32>
    affine.store %v, %x[%i] : memref<32xi32>
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      %0 = affine.load %x[%i] : memref<32xi32>
      %1 = affine.load %l[%i, %j] : memref<32x32xi32>
      %2 = affine.load %x[%j] : memref<32xi32>
      %3 = arith.muli %1, %2 : i32
      %4 = arith.subi %0, %3 : i32
      affine.store %4, %x[%i] : memref<32xi32>
    }
  }
  return
}
