// RUN: opt --memory single --banks in0=3 --passes simplify-loops,rotate-loops,bank-memories

// Each load keeps to one bank.
// CHECK: argument 0 : memref<22xi32>
// CHECK: argument 0, bank 2 : memref<21xi32>
// CHECK-COUNT-3: = load
// CHECK-NOT: select
func.func @strided(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 21 {
    %x = affine.load %a[%i * 3] : memref<64xi32>
    %y = affine.load %a[%i * 3 + 1] : memref<64xi32>
    %z = affine.load %a[%i * 3 + 2] : memref<64xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// Neighbours share one load of each bank, and counters tell which is whose.
// CHECK: %bank = phi
// CHECK-COUNT-3: = load
func.func @neighbours(%a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %i = 0 to 62 {
    %x = affine.load %a[%i] : memref<64xi32>
    %y = affine.load %a[%i + 1] : memref<64xi32>
    %z = affine.load %a[%i + 2] : memref<64xi32>
    %s = arith.addi %x, %y : i32
    %t = arith.addi %s, %z : i32
    affine.store %t, %b[%i] : memref<64xi32>
  }
  return
}

// -----

// These may be in one bank, so each takes a load of every bank.
// CHECK-COUNT-6: = load
func.func @unrelated(%a: memref<64xi32>, %p: index, %q: index) -> i32 {
  %x = memref.load %a[%p] : memref<64xi32>
  %y = memref.load %a[%q] : memref<64xi32>
  %v = arith.addi %x, %y : i32
  return %v : i32
}
