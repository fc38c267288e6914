// RUN: opt --memory dual --passes simplify-loops,rotate-loops,double-buffers

// Each row fills the array anew.
// CHECK: memory @t = local : memref<128xi32>
// CHECK: read @t_turn
func.func @mirrored(%a: memref<4x64xi32>, %b: memref<4x64xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %row = 0 to 4 {
    affine.for %i = 0 to 64 {
      %x = affine.load %a[%row, %i] : memref<4x64xi32>
      affine.store %x, %t[%i] : memref<64xi32>
    }
    affine.for %i = 0 to 64 {
      %x = affine.load %t[63 - %i] : memref<64xi32>
      affine.store %x, %b[%row, %i] : memref<4x64xi32>
    }
  }
  return
}

// -----

// Each row reads what the one before has left.
// CHECK-NOT: @t_turn
func.func @carried(%a: memref<4x64xi32>, %b: memref<4x64xi32>) {
  %t = memref.alloca() : memref<64xi32>
  affine.for %row = 0 to 4 {
    affine.for %i = 0 to 64 {
      %x = affine.load %t[63 - %i] : memref<64xi32>
      affine.store %x, %t[%i] : memref<64xi32>
    }
    affine.for %i = 0 to 64 {
      %x = affine.load %t[63 - %i] : memref<64xi32>
      affine.store %x, %b[%row, %i] : memref<4x64xi32>
    }
  }
  return
}
