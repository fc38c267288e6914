// RUN: opt --passes simplify-loops,rotate-loops,split-memories

// CHECK-COUNT-3: = local : memref<256xi32>
func.func @thirds(%a: memref<1024xi32>, %b: memref<1024xi32>) {
  %m = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 256 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 256 to 512 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 512 to 768 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 256 {
    %x = affine.load %m[%i] : memref<1024xi32>
    %y = affine.load %m[%i + 256] : memref<1024xi32>
    %z = affine.load %m[%i + 512] : memref<1024xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<1024xi32>
  }
  return
}

// -----

// One loop fills all of it.
// CHECK-COUNT-1: = local
func.func @joined(%a: memref<1024xi32>, %b: memref<1024xi32>) {
  %m = memref.alloca() : memref<1024xi32>
  affine.for %i = 0 to 768 {
    %x = affine.load %a[%i] : memref<1024xi32>
    affine.store %x, %m[%i] : memref<1024xi32>
  }
  affine.for %i = 0 to 256 {
    %x = affine.load %m[%i] : memref<1024xi32>
    %y = affine.load %m[%i + 256] : memref<1024xi32>
    %z = affine.load %m[%i + 512] : memref<1024xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<1024xi32>
  }
  return
}
