// RUN: sim --stall 20
// Each loop has several results of one allocation live at once.
!pair = memref<2xi32>
func.func @sum4(%a: !pair, %b: !pair, %c: !pair, %d: !pair, %to: !pair) {
  affine.for %i = 0 to 2 {
    %w = affine.load %a[1 - %i] : !pair
    %x = affine.load %b[1 - %i] : !pair
    %y = affine.load %c[1 - %i] : !pair
    %z = affine.load %d[1 - %i] : !pair
    %wx = arith.addi %w, %x : i32
    %yz = arith.addi %y, %z : i32
    %sum = arith.addi %wx, %yz : i32
    affine.store %sum, %to[%i] : !pair
  }
  return
}
func.func @kernel(%first: !pair, %n: index) -> (i32, i32, i32, i32) {
  // The last buffer, reversed.
  %reversed = affine.for %t = 0 to %n iter_args(%old = %first) -> !pair {
    %new = memref.alloc() : !pair
    affine.for %i = 0 to 2 {
      %v = affine.load %old[1 - %i] : !pair
      affine.store %v, %new[%i] : !pair
    }
    affine.yield %new : !pair
  }
  // The last four buffers, in one call.
  %sums:4 = affine.for %t = 0 to %n iter_args(%a = %first, %b = %first, %c = %first, %d = %first) -> (!pair, !pair, !pair, !pair) {
    %new = memref.alloc() : !pair
    func.call @sum4(%a, %b, %c, %d, %new) : (!pair, !pair, !pair, !pair, !pair) -> ()
    affine.yield %new, %a, %b, %c : !pair, !pair, !pair, !pair
  }
  // The buffer of iteration 1, which later iterations must leave alone.
  %c1 = arith.constant 1 : index
  %kept = affine.for %t = 0 to %n iter_args(%best = %first) -> !pair {
    %new = memref.alloca() : !pair
    %number = arith.index_cast %t : index to i32
    affine.store %number, %new[0] : !pair
    %keeps = arith.cmpi eq, %t, %c1 : index
    %next = arith.select %keeps, %new, %best : !pair
    affine.yield %next : !pair
  }
  %r0 = affine.load %reversed[1] : !pair
  %r1 = affine.load %sums#0[0] : !pair
  %r2 = affine.load %sums#3[0] : !pair
  %r3 = affine.load %kept[0] : !pair
  return %r0, %r1, %r2, %r3 : i32, i32, i32, i32
}
