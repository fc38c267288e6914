#rows = affine_map<(i, j, k) -> (i, k)>
#columns = affine_map<(i, j, k) -> (k, j)>
#result = affine_map<(i, j, k) -> (i, j)>
func.func private @twice(%v: vector<4xi32>) -> vector<4xi32> {
  %sum = arith.addi %v, %v : vector<4xi32>
  return %sum : vector<4xi32>
}
func.func @top(%a: memref<3x5xi32>, %o: memref<9x4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %bit = arith.trunci %x : i32 to i1
  %at = arith.index_castui %bit : i1 to index
  %m = vector.transfer_read %a[%c1, %c2], %x : memref<3x5xi32>, vector<2x4xi32>
  %t = vector.transfer_read %a[%c0, %c1], %x {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x5xi32>, vector<4x2xi32>
  %row = vector.extract %m[1] : vector<4xi32> from vector<2x4xi32>
  %lane = vector.extract %row[%at] : i32 from vector<4xi32>
  %mask = vector.create_mask %c3 : vector<4xi1>
  %k = arith.constant dense<[1, -2, 3, -4]> : vector<4xi32>
  %v0 = vector.maskedload %a[%c2, %c2], %mask, %k : memref<3x5xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  affine.vector_store %v0, %o[0, 0] : memref<9x4xi32>, vector<4xi32>
  %v1 = vector.shuffle %row, %v0 [7, 0, 5, 1] : vector<4xi32>, vector<4xi32>
  %changed = vector.insert %lane, %v1[%at] : i32 into vector<4xi32>
  %v2 = func.call @twice(%changed) : (vector<4xi32>) -> vector<4xi32>
  affine.vector_store %v2, %o[1, 0] : memref<9x4xi32>, vector<4xi32>
  %start = vector.broadcast %x : i32 to vector<2x2xi32>
  %product = vector.contract {indexing_maps = [#rows, #columns, #result], iterator_types = ["parallel", "parallel", "reduction"]}
    %m, %t, %start : vector<2x4xi32>, vector<4x2xi32> into vector<2x2xi32>
  %v3 = vector.shape_cast %product : vector<2x2xi32> to vector<4xi32>
  affine.vector_store %v3, %o[2, 0] : memref<9x4xi32>, vector<4xi32>
  %back = vector.transpose %t, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %v4 = vector.multi_reduction <maxsi>, %back, %k [0] : vector<2x4xi32> to vector<4xi32>
  affine.vector_store %v4, %o[3, 0] : memref<9x4xi32>, vector<4xi32>
  %pair = vector.extract_strided_slice %v0 {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %outer = vector.outerproduct %pair, %k, %m : vector<2xi32>, vector<4xi32>
  %patched = vector.insert_strided_slice %pair, %outer {offsets = [1, 2], strides = [1]} : vector<2xi32> into vector<2x4xi32>
  %c4 = arith.constant 4 : index
  vector.transfer_write %patched, %o[%c4, %c1] : vector<2x4xi32>, memref<9x4xi32>
  %halves = vector.bitcast %pair : vector<2xi32> to vector<4xi16>
  %wide = arith.extsi %halves : vector<4xi16> to vector<4xi32>
  %less = arith.cmpi slt, %wide, %k : vector<4xi32>
  %v5 = arith.select %less, %wide, %v0 : vector<4xi1>, vector<4xi32>
  affine.vector_store %v5, %o[6, 0] : memref<9x4xi32>, vector<4xi32>
  %steps = vector.step : vector<2xindex>
  %numbers = arith.index_cast %steps : vector<2xindex> to vector<2xi32>
  %woven = vector.interleave %numbers, %pair : vector<2xi32> -> vector<4xi32>
  vector.maskedstore %o[%c7, %c0], %less, %woven : memref<9x4xi32>, vector<4xi1>, vector<4xi32>
  %cell = memref.alloca() : memref<vector<2x4xi32>>
  memref.store %patched, %cell[] : memref<vector<2x4xi32>>
  %lines = vector.type_cast %cell : memref<vector<2x4xi32>> to memref<2xvector<4xi32>>
  %sums = scf.for %i = %c0 to %c2 step %c1 iter_args(%so_far = %k) -> vector<4xi32> {
    %line = memref.load %lines[%i] : memref<2xvector<4xi32>>
    %next = arith.subi %line, %so_far : vector<4xi32>
    scf.yield %next : vector<4xi32>
  }
  %total = vector.reduction <xor>, %sums, %x : vector<4xi32> into i32
  return %total : i32
}
