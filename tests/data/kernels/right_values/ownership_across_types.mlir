// RUN: sim
// Memrefs of two sizes are never the same memory, so freeing one passes no ownership to the other.
func.func @top(%given: memref<2xi32>) -> i1 {
  %true = arith.constant true
  %own = memref.alloc() : memref<4xi32>
  %is_owned = bufferization.dealloc (%own : memref<4xi32>) if (%true) retain (%given : memref<2xi32>)
  return %is_owned : i1
}
