// RUN: opt --memory dual --passes bypass-stores

// The second store may have replaced the first.
// CHECK-NOT: load
// CHECK: cmpi eq
// CHECK: select
func.func @aliased(%a: memref<64xi32>, %p: index, %q: index, %x: i32, %y: i32) -> i32 {
  memref.store %x, %a[%p] : memref<64xi32>
  memref.store %y, %a[%q] : memref<64xi32>
  %v = memref.load %a[%p] : memref<64xi32>
  return %v : i32
}

// -----

// The ports have room for the load, so it is not worth a select.
// CHECK-COUNT-1: = load
// CHECK-NOT: select
func.func @roomy(%a: memref<64xi32>, %p: index, %c: i1, %x: i32) -> i32 {
  scf.if %c {
    memref.store %x, %a[%p] : memref<64xi32>
  }
  %v = memref.load %a[%p] : memref<64xi32>
  return %v : i32
}
