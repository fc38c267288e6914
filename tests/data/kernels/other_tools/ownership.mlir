// What `--ownership-based-buffer-deallocation` leaves: the chosen memref is owned if it is the allocation.
func.func @top(%given: memref<2xi32>, %takes_own: i1) -> i1 {
  %true = arith.constant true
  %false = arith.constant false
  %own = memref.alloc() : memref<2xi32>
  %chosen = arith.select %takes_own, %own, %given : memref<2xi32>
  %is_owned = bufferization.dealloc (%own, %given : memref<2xi32>, memref<2xi32>) if (%true, %false) retain (%chosen : memref<2xi32>)
  bufferization.dealloc (%chosen : memref<2xi32>) if (%is_owned)
  return %is_owned : i1
}
