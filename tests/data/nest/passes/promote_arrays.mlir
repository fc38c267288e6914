// RUN: opt --memory dual --passes simplify-loops,rotate-loops,unroll-loops,promote-arrays

// Unrolled, the shift has constant addresses.
// CHECK: %line_31 = phi
// CHECK-NOT: @line[
func.func @delay(%x: i32) -> i32 {
  %line = memref.alloca() : memref<32xi32>
  %oldest = affine.load %line[31] : memref<32xi32>
  affine.for %i = 0 to 31 {
    %y = affine.load %line[30 - %i] : memref<32xi32>
    affine.store %y, %line[31 - %i] : memref<32xi32>
  } {unroll}
  affine.store %x, %line[0] : memref<32xi32>
  return %oldest : i32
}

// -----

// The table stays for the address that is computed.
// CHECK-COUNT-1: load @table
// CHECK: , 7 : i8
memref.global "private" constant @table : memref<32xi8> = dense<7>
func.func @lookup(%at: index) -> i8 {
  %table = memref.get_global @table : memref<32xi8>
  %a = memref.load %table[%at] : memref<32xi8>
  %b = affine.load %table[3] : memref<32xi8>
  %sum = arith.addi %a, %b : i8
  return %sum : i8
}

// -----

// CHECK: load @counts
func.func @computed(%at: index) -> i32 {
  %counts = memref.alloca() : memref<32xi32>
  %first = affine.load %counts[0] : memref<32xi32>
  %next = arith.addi %first, %first : i32
  memref.store %next, %counts[%at] : memref<32xi32>
  return %first : i32
}

// -----

// The second copy's store is out of range, so it never happens and reaches no register.
// CHECK: %t_0 = phi
// CHECK-NOT: select
func.func @beyond(%x: i32, %n: index) -> i32 {
  %t = memref.alloca() : memref<32xi32>
  %old = affine.load %t[0] : memref<32xi32>
  affine.store %x, %t[0] : memref<32xi32>
  affine.for %i = 0 to 2 {
    %at = affine.apply affine_map<(d) -> (d + 31)>(%i)
    %is_inside = arith.cmpi ult, %at, %n : index
    scf.if %is_inside {
      memref.store %old, %t[%at] : memref<32xi32>
    }
  } {unroll}
  return %old : i32
}
