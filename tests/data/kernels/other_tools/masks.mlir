// What the vectorizer of `linalg` writes for partial tiles and for table lookups.
func.func @top(%a: memref<3x5xi32>, %o: memref<8x4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %k = arith.constant dense<[7, -8, 9, 10]> : vector<4xi32>
  %steps = arith.constant dense<[3, -1, 0, 2]> : vector<4xi8>
  %holes = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %three = vector.create_mask %c3 : vector<4xi1>
  %tile = vector.create_mask %c2, %c3 : vector<2x4xi1>
  %rows = vector.mask %tile {
    vector.transfer_read %a[%c1, %c2], %x {in_bounds = [true, true]} : memref<3x5xi32>, vector<2x4xi32>
  } : vector<2x4xi1> -> vector<2x4xi32>
  %corner = vector.create_mask %c1, %c2 : vector<2x4xi1>
  vector.mask %corner {
    vector.transfer_write %rows, %o[%c0, %c1] {in_bounds = [true, true]} : vector<2x4xi32>, memref<8x4xi32>
  } : vector<2x4xi1>
  %found = vector.gather %a[%c1, %c1] [%steps], %three, %k
    : memref<3x5xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.scatter %o[%c2, %c1] [%steps], %holes, %found : memref<8x4xi32>, vector<4xi8>, vector<4xi1>, vector<4xi32>
  %spread = vector.expandload %a[%c0, %c1], %holes, %found : memref<3x5xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.compressstore %o[%c4, %c0], %holes, %spread : memref<8x4xi32>, vector<4xi1>, vector<4xi32>
  %even, %odd = vector.deinterleave %spread : vector<4xi32> -> vector<2xi32>
  %sums = vector.mask %tile {
    vector.multi_reduction <add>, %rows, %odd [1] : vector<2x4xi32> to vector<2xi32>
  } : vector<2x4xi1> -> vector<2xi32>
  vector.store %sums, %o[%c5, %c0] : memref<8x4xi32>, vector<2xi32>
  vector.store %even, %o[%c5, %c2] : memref<8x4xi32>, vector<2xi32>
  %least = vector.mask %holes { vector.reduction <minsi>, %found : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %least : i32
}
