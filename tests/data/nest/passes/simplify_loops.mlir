// RUN: opt --passes simplify-loops

// The flag that says which header runs never changes, and goes. The counter stays.
// CHECK: loop {
// CHECK-COUNT-1: = phi
// CHECK: store %x, @in0[%i] if %0
// CHECK: } while %0
func.func @fill(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c16 step %c1 {
    memref.store %x, %a[%i] : memref<16xi32>
  }
  return
}

// -----

// A loop whose test never holds runs its body once.
// CHECK-NOT: loop
// CHECK: %next = muli %x, %x
// CHECK: output 0, %next
func.func @once(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  cf.br ^body(%x : i8)
^body(%i: i8):
  %next = arith.muli %i, %i : i8
  %again = arith.cmpi ult, %next, %zero : i8
  cf.cond_br %again, ^body(%next : i8), ^done
^done:
  return %next : i8
}

// -----

// A loop that nobody reads stays, since it may never end.
// CHECK: %i = phi %x, next %next
// CHECK: } while %again
func.func @spin(%x: i8) {
  cf.br ^body(%x : i8)
^body(%i: i8):
  %next = arith.muli %i, %i : i8
  %again = arith.cmpi ne, %next, %x : i8
  cf.cond_br %again, ^body(%next : i8), ^done
^done:
  return
}
