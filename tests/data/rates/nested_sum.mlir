// CYCLES: 1030
// One sum goes through a whole nest.
func.func @top(%p: memref<32x32xi32>) -> i32 {
  %z = arith.constant 0 : i32
  %r = affine.for %i = 0 to 32 iter_args(%s0 = %z) -> i32 {
    %q = affine.for %j = 0 to 32 iter_args(%s = %s0) -> i32 {
      %x = affine.load %p[%i, %j] : memref<32x32xi32>
      %n = arith.addi %s, %x : i32
      affine.yield %n : i32
    }
    affine.yield %q : i32
  }
  return %r : i32
}
