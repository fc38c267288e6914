// RUN: opt --passes simplify-loops,rotate-loops

// The first test becomes the guard.
// CHECK: %0 = cmpi slt, 0, %n
// CHECK: loop if %0 {
// CHECK: %1 = addi %i, 1
// CHECK: %2 = cmpi slt, %1, %n
// CHECK: store %x, @in0[%i] if %0
// CHECK: } while %2
func.func @fill(%a: memref<16xi32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %a[%i] : memref<16xi32>
  }
  return
}

// -----

// The iteration whose test fails still stores.
// CHECK: loop {
// CHECK: %more = cmpi slt, %i, %n
// CHECK: } while %more
func.func @last(%a: memref<16xi32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^body(%c0 : index)
^body(%i: index):
  memref.store %x, %a[%i] : memref<16xi32>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body(%next : index), ^done
^done:
  return
}
