// A horizontal 1-2-1 blur of a 16 x 16 picture, as affine loops.
func.func @blur(%picture: memref<16x16xi8>, %blurred: memref<16x14xi8>) {
  %one = arith.constant 1 : i10
  %two = arith.constant 2 : i10
  affine.for %row = 0 to 16 {
    affine.for %column = 0 to 14 {
      %left = affine.load %picture[%row, %column] : memref<16x16xi8>
      %middle = affine.load %picture[%row, %column + 1] : memref<16x16xi8>
      %right = affine.load %picture[%row, %column + 2] : memref<16x16xi8>
      %l = arith.extui %left : i8 to i10
      %m = arith.extui %middle : i8 to i10
      %r = arith.extui %right : i8 to i10
      %sides = arith.addi %l, %r : i10
      %twice = arith.shli %m, %one : i10
      %sum = arith.addi %sides, %twice : i10
      %mean = arith.shrui %sum, %two : i10
      %pixel = arith.trunci %mean : i10 to i8
      affine.store %pixel, %blurred[%row, %column] : memref<16x14xi8>
    }
  }
  return
}
