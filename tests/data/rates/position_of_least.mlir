// CYCLES: 72
// The least so far is addressed by a recurrence, but was loaded before.
func.func @top(%a: memref<64xi16>, %from: i2) -> index {
  %first = arith.index_castui %from : i2 to index
  %at = affine.for %i = 0 to 64 iter_args(%best = %first) -> index {
    %least = memref.load %a[%best] : memref<64xi16>
    %x = affine.load %a[%i] : memref<64xi16>
    %keeps = arith.cmpi sle, %least, %x : i16
    %next = arith.select %keeps, %best, %i : index
    affine.yield %next : index
  }
  return %at : index
}
