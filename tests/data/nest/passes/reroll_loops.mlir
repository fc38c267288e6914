// RUN: opt --memory dual --passes simplify-loops,rotate-loops,reroll-loops

// CHECK-COUNT-1: muli
func.func @there_and_back(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 64 {
    %x = affine.load %b[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<64xi32>
  }
  return
}

// -----

// These two can run side by side.
// CHECK-COUNT-2: muli
func.func @independent(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 64 {
    %x = affine.load %b[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// These differ in their trips.
// CHECK-COUNT-2: muli
func.func @shorter(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 63 {
    %x = affine.load %b[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<64xi32>
  }
  return
}
