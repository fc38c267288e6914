// The same rules hold for a kernel, also where a function that it calls does the access.
func.func @exchange(%m: memref<4xindex>, %at: index, %new: index) -> index {
  %old = memref.load %m[%at] : memref<4xindex>
  memref.store %new, %m[%at] : memref<4xindex>
  return %old : index
}
func.func @top(%m: memref<4xindex>, %at: index, %a: index) -> (i64, index) {
  %twice = arith.addi %a, %a : index
  %old = call @exchange(%m, %at, %twice) : (memref<4xindex>, index, index) -> index
  %sum = arith.addi %old, %a : index
  %wide = arith.index_cast %sum : index to i64
  return %wide, %sum : i64, index
}
