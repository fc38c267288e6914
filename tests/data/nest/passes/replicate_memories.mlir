// RUN: opt --passes simplify-loops,rotate-loops,replicate-memories,bank-memories

// A copy is smaller than a crossbar.
// CHECK-COUNT-2: = local : memref<1024xi32>
// CHECK-COUNT-2: store %x
func.func @rows(%a: memref<1024xi32>, %b: memref<1024xi32>) {
  %m = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 1024 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 960 {
    %x = affine.load %m[%i] : memref<1024xi32>
    %y = affine.load %m[%i + 32] : memref<1024xi32>
    %z = affine.load %m[%i + 64] : memref<1024xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<1024xi32>
  }
  return
}

// -----

// Each load keeps to one bank.
// CHECK-COUNT-2: = local : memref<512xi32>
// CHECK-NOT: select
func.func @strided(%a: memref<1024xi32>, %b: memref<1024xi32>) {
  %m = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 1024 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 510 {
    %x = affine.load %m[%i * 2] : memref<1024xi32>
    %y = affine.load %m[%i * 2 + 1] : memref<1024xi32>
    %z = affine.load %m[%i * 2 + 3] : memref<1024xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<1024xi32>
  }
  return
}

// -----

// The loop is too short to pay for more ports.
// CHECK-COUNT-1: = local
func.func @cold(%a: memref<1024xi32>, %b: memref<1024xi32>) {
  %m = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 1024 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<1024xi32>
    %y = affine.load %m[%i + 32] : memref<1024xi32>
    %z = affine.load %m[%i + 64] : memref<1024xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<1024xi32>
  }
  return
}
