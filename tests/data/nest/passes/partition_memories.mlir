// RUN: opt --memory dual --passes simplify-loops,rotate-loops,partition-memories,bank-memories

// Each row is a bank, and each access knows its own.
// CHECK-COUNT-1: load @rows_bank0
// CHECK-COUNT-1: store %x, @rows_bank1
// CHECK-NOT: select
func.func @rows(%out: memref<24xi32>, %x: i32) {
  %rows = memref.alloca() {shakedown.partition = {type = "complete", dim = 1}} : memref<2x24xi32>
  affine.for %j = 0 to 24 {
    %y = affine.load %rows[0, %j] : memref<2x24xi32>
    affine.store %x, %rows[1, %j] : memref<2x24xi32>
    affine.store %y, %out[%j] : memref<24xi32>
  }
  return
}

// -----

// There is no such dimension.
// CHECK-NOT: bank
func.func @flat(%at: index, %x: i32) -> i32 {
  %m = memref.alloca() {shakedown.partition = {type = "block", factor = 2, dim = 2}} : memref<64xi32>
  %y = memref.load %m[%at] : memref<64xi32>
  memref.store %x, %m[%at] : memref<64xi32>
  return %y : i32
}
