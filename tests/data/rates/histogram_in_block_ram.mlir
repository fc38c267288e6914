// CYCLES: 1264
// 1,256 iterations; the bins are inside the design.
func.func @top(%k: memref<1000xi8>, %o: memref<256xi32>) {
  %h = memref.alloc() : memref<256xi32>
  %one = arith.constant 1 : i32
  affine.for %j = 0 to 1000 {
      %x = affine.load %k[%j] : memref<1000xi8>
      %i = arith.index_castui %x : i8 to index
      %y = memref.load %h[%i] : memref<256xi32>
      %s = arith.addi %y, %one : i32
      memref.store %s, %h[%i] : memref<256xi32>
  }
  memref.copy %h, %o : memref<256xi32> to memref<256xi32>
  return
}
