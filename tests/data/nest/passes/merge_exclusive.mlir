// RUN: opt --memory single --passes merge-exclusive

// CHECK: select %c, %p, %q
// CHECK-COUNT-1: = load
func.func @arms(%a: memref<64xi32>, %p: index, %q: index, %c: i1) -> i32 {
  %v = scf.if %c -> i32 {
    %x = memref.load %a[%p] : memref<64xi32>
    scf.yield %x : i32
  } else {
    %y = memref.load %a[%q] : memref<64xi32>
    scf.yield %y : i32
  }
  return %v : i32
}

// -----

// Both conditions may hold.
// CHECK-COUNT-2: store
func.func @overlapping(%a: memref<64xi32>, %p: index, %q: index, %c: i1, %d: i1, %x: i32) {
  scf.if %c {
    memref.store %x, %a[%p] : memref<64xi32>
  }
  scf.if %d {
    memref.store %x, %a[%q] : memref<64xi32>
  }
  return
}
