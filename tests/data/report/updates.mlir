// cells[key[i]] goes through two products. They are too slow to forward, so addresses are compared.
func.func @top(%key: memref<64xi8>, %cells: memref<256xi32>, %by: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  scf.for %i = %c0 to %n step %c1 {
    %k8 = memref.load %key[%i] : memref<64xi8>
    %k = arith.index_castui %k8 : i8 to index
    %old = memref.load %cells[%k] : memref<256xi32>
    %square = arith.muli %old, %old : i32
    %new = arith.muli %square, %by : i32
    memref.store %new, %cells[%k] : memref<256xi32>
  }
  return
}
