// RUN: sim --memory dual --banks in0=3 --period 8
// Among this many accesses, the late load of element 5 is ordered before its store only through those
// of element 133, which have the same low bits. With three banks they lie in another bank.
// CHECK: compared with the vector file
func.func @top(%m: memref<128xi32>, %a: i32, %p: i1, %r: i1, %at: index) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %c5 = arith.constant 5 : index
  %c133 = arith.constant 133 : index
  %any = memref.load %m[%at] : memref<128xi32>
  %a2 = arith.muli %a, %a : i32
  %a4 = arith.muli %a2, %a2 : i32
  %a8 = arith.muli %a4, %a4 : i32
  %late = arith.cmpi ugt, %a8, %a : i32
  %old = scf.if %late -> i32 {
    %x = memref.load %m[%c5] : memref<128xi32>
    scf.yield %x : i32
  } else {
    scf.yield %zero : i32
  }
  scf.if %p {
    memref.store %zero, %m[%c133] : memref<128xi32>
  }
  %other = scf.if %r -> i32 {
    %x = memref.load %m[%c133] : memref<128xi32>
    scf.yield %x : i32
  } else {
    scf.yield %zero : i32
  }
  memref.store %a, %m[%c5] : memref<128xi32>
  affine.for %i = 0 to 100 {
    affine.store %zero, %m[%i + 10] : memref<128xi32>
  } {unroll}
  return %old, %other, %any : i32, i32, i32
}
