func.func @top(%n: i32, %b: memref<256xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %sum = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i32 : i32 {
    %at = arith.index_cast %i : i32 to index
    %word = memref.load %b[%at] : memref<256xi32>
    %next = arith.addi %sum, %word : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
