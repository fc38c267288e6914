// A size that reaches its allocation as an argument, through two calls, and reshapes to open shapes.
func.func private @reversed_sum(%m: memref<12xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %reversed = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    %x = affine.load %m[%i] : memref<12xi32>
    affine.store %x, %reversed[symbol(%n) - 1 - %i] : memref<?xi32>
  }
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
    %x = affine.load %reversed[%i] : memref<?xi32>
    %twice = arith.addi %so_far, %so_far : i32
    %next = arith.addi %twice, %x : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

func.func private @twice_as_many(%m: memref<12xi32>, %n: i32) -> i32 {
  %double = arith.addi %n, %n : i32
  %size = arith.index_cast %double : i32 to index
  %sum = call @reversed_sum(%m, %size) : (memref<12xi32>, index) -> i32
  return %sum : i32
}

func.func @top(%m: memref<12xi32>) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %sum = call @twice_as_many(%m, %three) : (memref<12xi32>, i32) -> i32
  %shape = memref.alloca() : memref<2xi32>
  affine.store %four, %shape[0] : memref<2xi32>
  affine.store %three, %shape[1] : memref<2xi32>
  %rows = memref.reshape %m(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<?x3xi32>
  %open = memref.reshape %m(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<?x?xi32>
  %count = memref.dim %rows, %c0 : memref<?x3xi32>
  %last = affine.load %rows[symbol(%count) - 1, 1] : memref<?x3xi32>
  %inner = affine.load %open[2, 1] : memref<?x?xi32>
  return %sum, %last, %inner : i32, i32, i32
}
