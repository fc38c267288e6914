// RUN: opt --passes simplify-loops,rotate-loops,speculate-exits

// The loop goes on loading, in range, until it hears of the exit.
// CHECK: %running = phi true
// CHECK: %0 = cmpi ult, 15, %i
// CHECK: %next_1 = select %running, %next
// CHECK: %x = load @in0[%i] if %1
// CHECK: } while true, stop %5
// CHECK: output 0, %next_1
func.func @scan(%a: memref<16xi32>, %key: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c15 = arith.constant 15 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %x = memref.load %a[%i] : memref<16xi32>
    %y = arith.index_castui %x : i32 to index
    %differs = arith.cmpi ne, %y, %key : index
    %next = arith.addi %i, %c1 : index
    scf.condition(%differs) %next : index
  } do {
  ^bb0(%i: index):
    scf.yield %i : index
  }
  return %r : index
}

// -----

// The next address waits for the load, so nothing can run ahead.
// CHECK: %x = load @in0[%i] : i32
// CHECK: } while %differs
// CHECK-NOT: stop
func.func @chase(%a: memref<16xi32>, %key: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c15 = arith.constant 15 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %x = memref.load %a[%i] : memref<16xi32>
    %y = arith.index_castui %x : i32 to index
    %differs = arith.cmpi ne, %y, %key : index
    %next = arith.andi %y, %c15 : index
    scf.condition(%differs) %next : index
  } do {
  ^bb0(%i: index):
    scf.yield %i : index
  }
  return %r : index
}
