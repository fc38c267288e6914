// RUN: opt --passes if-convert

// A branch becomes a predicate and a select.
// CHECK: %x = load @in0[%i] if %c : i32
// CHECK: %r = select %c, %x, %d
func.func @branch(%a: memref<16xi32>, %i: index, %c: i1, %d: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %x = memref.load %a[%i] : memref<16xi32>
    scf.yield %x : i32
  } else {
    scf.yield %d : i32
  }
  return %r : i32
}

// -----

// Code without branches gets no predicate.
// CHECK: %x = load @in0[%i] : i32
// CHECK-NOT: select
func.func @straight(%a: memref<16xi32>, %i: index) -> i32 {
  %x = memref.load %a[%i] : memref<16xi32>
  return %x : i32
}
