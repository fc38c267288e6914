// The stores go through `t` in order, and so do the loads. But the first 24 loads come before the
// stores of their elements, and see what the call before has left.
memref.global "private" @t : memref<96xi32> = dense<0>
func.func @ahead(%k: i32) -> i32 {
  %t = memref.get_global @t : memref<96xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 32 {
    affine.store %k, %t[%i] : memref<96xi32>
  }
  %total = affine.for %j = 0 to 4 iter_args(%outer = %zero) -> i32 {
    affine.for %i = 0 to 16 {
      affine.store %k, %t[32 + 16 * %j + %i] : memref<96xi32>
    }
    %row = affine.for %i = 0 to 8 iter_args(%sum = %outer) -> i32 {
      %x = affine.load %t[64 + 8 * %j + %i] : memref<96xi32>
      %next = arith.addi %sum, %x : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %total : i32
}
