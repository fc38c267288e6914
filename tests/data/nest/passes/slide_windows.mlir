// RUN: opt --memory dual --passes simplify-loops,rotate-loops,slide-windows

// Two leading iterations fill the window.
// CHECK-COUNT-2: phi undefined
// CHECK: phi -1
// CHECK-COUNT-1: = load
func.func @stencil(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 1 to 63 {
    %x = affine.load %a[%i - 1] : memref<64xi32>
    %y = affine.load %a[%i] : memref<64xi32>
    %z = affine.load %a[%i + 1] : memref<64xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// The loop swaps neighbours. It keeps one store, and the last element is stored behind it.
// CHECK-COUNT-1: store
// CHECK: } while
// CHECK-COUNT-1: store
func.func @bubble(%a: memref<64xi32>) {
  affine.for %i = 0 to 63 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 1] : memref<64xi32>
    %c = arith.cmpi sgt, %x, %y : i32
    scf.if %c {
      affine.store %y, %a[%i] : memref<64xi32>
      affine.store %x, %a[%i + 1] : memref<64xi32>
    }
  }
  return
}

// -----

// The store may reach any element of the window.
// CHECK-COUNT-3: = load
func.func @aliased(%a: memref<64xi32>, %p: index) {
  affine.for %i = 1 to 63 {
    %x = affine.load %a[%i - 1] : memref<64xi32>
    %y = affine.load %a[%i] : memref<64xi32>
    %z = affine.load %a[%i + 1] : memref<64xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    memref.store %t, %a[%p] : memref<64xi32>
  }
  return
}

// -----

// The two ports are enough.
// CHECK-COUNT-2: = load
func.func @roomy(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 63 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 1] : memref<64xi32>
    %t = arith.addi %x, %y : i32
    affine.store %t, %b[%i] : memref<64xi32>
  }
  return
}
