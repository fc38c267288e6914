// RUN: opt --memory dual --top top --passes simplify-loops,rotate-loops,cache-tables

// The next state waits for the table.
// CHECK: load @in0[false]
// CHECK: load @in0[true]
// CHECK: loop
// CHECK: %next = select
func.func @top(%table: memref<2xi1>, %first: i1) -> i1 {
  %r = affine.for %i = 0 to 100 iter_args(%s = %first) -> i1 {
    %at = arith.index_castui %s : i1 to index
    %next = memref.load %table[%at] : memref<2xi1>
    affine.yield %next : i1
  }
  return %r : i1
}

// -----

// The loop changes the table.
// CHECK: loop
// CHECK: %next = load @in0
func.func @top(%table: memref<2xi1>, %first: i1) -> i1 {
  %r = affine.for %i = 0 to 100 iter_args(%s = %first) -> i1 {
    %at = arith.index_castui %s : i1 to index
    %next = memref.load %table[%at] : memref<2xi1>
    memref.store %first, %table[%at] : memref<2xi1>
    affine.yield %next : i1
  }
  return %r : i1
}
