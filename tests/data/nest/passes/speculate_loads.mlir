// RUN: opt --passes simplify-loops,rotate-loops,speculate-loads

// The load waits only for its address to be in range.
// CHECK: %2 = cmpi ult, 15, %i
// CHECK: %3 = xori %2, true
// CHECK: %x = load @in0[%i] if %3
func.func @read_only(%a: memref<16xi32>, %first: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %first) -> i32 {
    %small = arith.cmpi slt, %s, %first : i32
    %next = scf.if %small -> i32 {
      %x = memref.load %a[%i] : memref<16xi32>
      scf.yield %x : i32
    } else {
      scf.yield %first : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}

// -----

// The kernel stores to the memory.
// CHECK: %x = load @in0[%i] if %small
func.func @stored(%a: memref<16xi32>, %first: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s = %first) -> i32 {
    %small = arith.cmpi slt, %s, %first : i32
    %next = scf.if %small -> i32 {
      %x = memref.load %a[%i] : memref<16xi32>
      memref.store %s, %a[%i] : memref<16xi32>
      scf.yield %x : i32
    } else {
      scf.yield %first : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}
