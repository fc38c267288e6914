// RUN: opt --memory dual --passes simplify-loops,rotate-loops,slide-windows

// Two leading iterations fill the window.
// CHECK: phi -1
// CHECK-COUNT-2: phi undefined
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

// -----

// The two rows above lie side by side in one line buffer.
// CHECK: memory @in0_lines = local : memref<128xi16>
// CHECK-COUNT-1: load @in0[
// CHECK-COUNT-1: load @in0_lines[
func.func @column(%a: memref<64x64xi8>, %b: memref<64x64xi8>) {
  affine.for %i = 1 to 63 {
    affine.for %j = 0 to 64 {
      %x = affine.load %a[%i - 1, %j] : memref<64x64xi8>
      %y = affine.load %a[%i, %j] : memref<64x64xi8>
      %z = affine.load %a[%i + 1, %j] : memref<64x64xi8>
      %s = arith.addi %x, %y : i8
      %t = arith.addi %s, %z : i8
      affine.store %t, %b[%i, %j] : memref<64x64xi8>
    }
  }
  return
}
