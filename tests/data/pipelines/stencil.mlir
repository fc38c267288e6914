// Affine loops on memrefs, as a C front end writes them: a stencil, and then a sum of products.
func.func @top(%a: memref<6x10xi32>, %b: memref<6x10xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %rows = memref.alloca() : memref<6x8xi32>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 8 {
      %left = affine.load %a[%i, %j] : memref<6x10xi32>
      %right = affine.load %a[%i, %j + 2] : memref<6x10xi32>
      %sum = arith.subi %left, %right : i32
      affine.store %sum, %rows[%i, %j] : memref<6x8xi32>
    }
  }
  affine.for %i = 1 to 6 {
    affine.for %j = 0 to 8 {
      %above = affine.load %rows[%i - 1, %j] : memref<6x8xi32>
      %here = affine.load %rows[%i, %j] : memref<6x8xi32>
      %larger = arith.maxsi %above, %here : i32
      affine.store %larger, %b[%i, %j + 1] : memref<6x10xi32>
    }
  }
  %total = affine.for %j = 0 to 10 iter_args(%so_far = %zero) -> i32 {
    %x = affine.load %a[2, %j] : memref<6x10xi32>
    %y = affine.load %b[3, %j] : memref<6x10xi32>
    %product = arith.muli %x, %y : i32
    %next = arith.addi %so_far, %product : i32
    affine.yield %next : i32
  }
  return %total : i32
}
