// A pipeline with a table, a counter that lasts from call to call, and a memory that it updates.
memref.global "private" constant @weights : memref<20xi16> =
    dense<[3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 0]>
func.func @top(%keys: memref<40xi8>, %bins: memref<20xi16>, %n: index) -> i16 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %calls = memref.alloc() : memref<1xi16>
  %weights = memref.get_global @weights : memref<20xi16>
  scf.for %i = %zero to %n step %one {
    %key = memref.load %keys[%i] : memref<40xi8>
    %at = arith.index_castui %key : i8 to index
    %weight = memref.load %weights[%at] : memref<20xi16>
    %old = memref.load %bins[%at] : memref<20xi16>
    %new = arith.addi %old, %weight : i16
    memref.store %new, %bins[%at] : memref<20xi16>
  }
  %before = memref.load %calls[%zero] : memref<1xi16>
  %step = arith.constant 1 : i16
  %now = arith.addi %before, %step : i16
  memref.store %now, %calls[%zero] : memref<1xi16>
  return %now : i16
}
