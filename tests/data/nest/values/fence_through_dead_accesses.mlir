// The last loop is unrolled, so `%m` has too many accesses to compare in pairs, and a call waits only for the
// last accesses of the call before. Range analysis then finds that those never happen.
func.func @top(%m: memref<64xi32>, %n: i4, %at: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %first = memref.load %m[%zero] : memref<64xi32>
  %trips = arith.index_castui %n : i4 to index
  %step = arith.constant 3 : i32
  %sum = scf.for %i = %zero to %trips step %one iter_args(%s = %first) -> i32 {
    %t = arith.muli %s, %step : i32
    memref.store %t, %m[%at] : memref<64xi32>
    scf.yield %t : i32
  }
  %low = arith.constant 0 : i32
  %high = arith.constant 9 : i32
  %most = scf.for %i = %zero to %trips step %one iter_args(%l = %low) -> i32 {
    %x = memref.load %m[%one] : memref<64xi32>
    %y = arith.minui %x, %high : i32
    %z = arith.maxui %y, %l : i32
    scf.yield %z : i32
  }
  %never = arith.cmpi ugt, %most, %high : i32
  scf.if %never {
    affine.for %i = 0 to 60 {
      %x = affine.load %m[%i + 1] : memref<64xi32>
      affine.store %x, %m[%i] : memref<64xi32>
    } {unroll}
  }
  return %first : i32
}
