// RUN: opt --passes simplify-loops,rotate-loops,precompute-exits

// A flag holds the test, which needs four bits.
// CHECK: %i = phi 0, next %3 : i4
// CHECK: %more = phi true
// CHECK: cmpi eq, %i, -2
// CHECK: } while %more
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

// The guard stays in the condition when the test always holds.
// CHECK: loop if %go {
// CHECK: %more = phi %go
// CHECK: } while %more
func.func @endless(%go: i1) {
  %one = arith.constant 1 : i8
  %most = arith.constant 255 : i8
  cf.cond_br %go, ^body(%one : i8), ^done
^body(%i: i8):
  %next = arith.addi %i, %one : i8
  %again = arith.cmpi ule, %i, %most : i8
  cf.cond_br %again, ^body(%next : i8), ^done
^done:
  return
}

// -----

// A loop without a counter gets no flag, and takes its guard into its condition.
// CHECK: loop if %go {
// CHECK-COUNT-1: = phi
// CHECK: %1 = andi %go, %again
// CHECK: } while %1
func.func @squares(%go: i1, %x: i8) {
  cf.cond_br %go, ^body(%x : i8), ^done
^body(%i: i8):
  %next = arith.muli %i, %i : i8
  %again = arith.cmpi ne, %next, %x : i8
  cf.cond_br %again, ^body(%next : i8), ^done
^done:
  return
}

// -----

// A test that includes its bound needs only the bits of the address too, and no second counter.
// CHECK: = trunci %first : i4
// CHECK-NOT: %ahead
// CHECK: } while %more
func.func @through_the_last(%a: memref<16xi32>, %first: i32) {
  %one = arith.constant 1 : i32
  %last = arith.constant 15 : i32
  cf.br ^head(%first : i32)
^head(%i: i32):
  %past = arith.cmpi ugt, %i, %last : i32
  cf.cond_br %past, ^done, ^body
^body:
  %at = arith.index_castui %i : i32 to index
  memref.store %first, %a[%at] : memref<16xi32>
  %next = arith.addi %i, %one : i32
  cf.br ^head(%next : i32)
^done:
  return
}
