// CYCLES: 7070
// One sum goes through two loops of three trips.
func.func @top(%im: memref<30x30xi16>, %k: memref<3x3xi16>, %o: memref<28x28xi32>) {
  %z = arith.constant 0 : i32
  affine.for %i = 0 to 28 { affine.for %j = 0 to 28 {
    %r = affine.for %u = 0 to 3 iter_args(%s0 = %z) -> i32 {
      %q = affine.for %v = 0 to 3 iter_args(%s = %s0) -> i32 {
        %x = affine.load %im[%i + %u, %j + %v] : memref<30x30xi16>
        %y = affine.load %k[%u, %v] : memref<3x3xi16>
        %xe = arith.extsi %x : i16 to i32
        %ye = arith.extsi %y : i16 to i32
        %p = arith.muli %xe, %ye : i32
        %n = arith.addi %s, %p : i32
        affine.yield %n : i32
      }
      affine.yield %q : i32
    }
    affine.store %r, %o[%i, %j] : memref<28x28xi32>
  } }
  return
}
