// The sum of a[i] * x^i. Each power needs the one before it, so the multiplier limits the loop.
func.func @series(%a: memref<16xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %power = %one) -> (i32, i32) {
    %weight = memref.load %a[%i] : memref<16xi32>
    %term = arith.muli %weight, %power : i32
    %total = arith.addi %sum, %term : i32
    %higher = arith.muli %power, %x : i32
    scf.yield %total, %higher : i32, i32
  }
  return %r#0 : i32
}
