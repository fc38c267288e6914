// RUN: opt --memory dual --passes simplify-loops,rotate-loops,interchange-loops

// CHECK: %j = phi
// CHECK: %i = phi
func.func @transpose(%a: memref<4x8xi32>, %b: memref<8x4xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%i, %j] : memref<4x8xi32>
      affine.store %x, %b[%j, %i] : memref<8x4xi32>
    }
  } {shakedown.interchange}
  return
}

// -----

// A row reads what the row above writes one column later.
// CHECK: %i = phi
// CHECK: %j = phi
func.func @diagonal(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %a = affine.load %m[%i - 1, %j + 1] : memref<9x9xi32>
      affine.store %a, %m[%i, %j] : memref<9x9xi32>
    }
  } {shakedown.interchange}
  return
}
