// RUN: opt --passes simplify-loops,rotate-loops,reduce-strength

// The product grows by `%n` in each iteration.
// CHECK: %at = phi 0, next %0
// CHECK: %0 = addi %n, %at
// CHECK-NOT: muli
func.func @stride(%a: memref<16xi32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %at = arith.muli %i, %n : index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}

// -----

// The other factor changes too.
// CHECK: %at = muli %i, %i
func.func @square(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %at = arith.muli %i, %i : index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}
