// RUN: opt --memory single --passes merge-stores

// CHECK: select %c, %y, %x
// CHECK-COUNT-1: store
func.func @overwritten(%a: memref<64xi32>, %p: index, %c: i1, %x: i32, %y: i32) {
  memref.store %x, %a[%p] : memref<64xi32>
  scf.if %c {
    memref.store %y, %a[%p] : memref<64xi32>
  }
  return
}

// -----

// The load between may see the first.
// CHECK-COUNT-2: store
func.func @seen(%a: memref<64xi32>, %p: index, %q: index, %x: i32) {
  memref.store %x, %a[%p] : memref<64xi32>
  %y = memref.load %a[%q] : memref<64xi32>
  memref.store %y, %a[%p] : memref<64xi32>
  return
}

// -----

// One arm or another stores, so the store needs no predicate.
// CHECK-COUNT-1: store
// CHECK-NOT: ] if
func.func @arms(%a: memref<64xi32>, %p: index, %c: i1, %d: i1, %x: i32, %y: i32, %z: i32) {
  scf.if %c {
    memref.store %x, %a[%p] : memref<64xi32>
  } else {
    scf.if %d {
      memref.store %y, %a[%p] : memref<64xi32>
    } else {
      memref.store %z, %a[%p] : memref<64xi32>
    }
  }
  return
}
