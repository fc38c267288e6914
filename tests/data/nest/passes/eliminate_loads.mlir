// RUN: opt --passes eliminate-loads

// A load takes the value that was just stored.
// CHECK-NOT: load
// CHECK: output 0, %v
func.func @stored(%a: memref<16xi32>, %i: index, %v: i32) -> i32 {
  memref.store %v, %a[%i] : memref<16xi32>
  %x = memref.load %a[%i] : memref<16xi32>
  return %x : i32
}

// -----

// A store in between may reach the same element.
// CHECK: %x = load @in0[%i]
// CHECK: output 0, %x
func.func @aliased(%a: memref<16xi32>, %i: index, %j: index, %v: i32, %w: i32) -> i32 {
  memref.store %v, %a[%i] : memref<16xi32>
  memref.store %w, %a[%j] : memref<16xi32>
  %x = memref.load %a[%i] : memref<16xi32>
  return %x : i32
}
