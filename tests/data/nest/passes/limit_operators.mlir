// RUN: opt --memory dual --passes simplify-loops,rotate-loops,limit-operators

// CHECK: unit 0 = 1 x multiplier
// CHECK-NOT: muli
func.func @cubes(%a: memref<16xi16>) {
  affine.for %i = 0 to 16 {
    %x = affine.load %a[%i] : memref<16xi16>
    %y = arith.muli %x, %x : i16
    %z = arith.muli %y, %x : i16
    affine.store %z, %a[%i] : memref<16xi16>
  } {shakedown.multipliers = 1}
  return
}

// -----

// CHECK-NOT: unit
// CHECK-COUNT-2: muli
func.func @within(%a: memref<16xi16>) {
  affine.for %i = 0 to 16 {
    %x = affine.load %a[%i] : memref<16xi16>
    %y = arith.muli %x, %x : i16
    %z = arith.muli %y, %x : i16
    affine.store %z, %a[%i] : memref<16xi16>
  } {shakedown.multipliers = 2}
  return
}
