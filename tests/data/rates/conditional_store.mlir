// CYCLES: 400
// The store's address is known long before whether it stores.
func.func @top(%best: memref<256xi16>, %weight: i8, %value: i16) {
  %last = arith.constant 255 : i8
  affine.for %i = 0 to 256 {
    %count = arith.index_castui %i : index to i8
    %to = arith.subi %last, %count : i8
    %from = arith.subi %to, %weight : i8
    %at_to = arith.index_castui %to : i8 to index
    %at_from = arith.index_castui %from : i8 to index
    %old = memref.load %best[%at_to] : memref<256xi16>
    %rest = memref.load %best[%at_from] : memref<256xi16>
    %product = arith.muli %rest, %value : i16
    %better = arith.cmpi ugt, %product, %old : i16
    scf.if %better {
      memref.store %product, %best[%at_to] : memref<256xi16>
    }
  }
  return
}
