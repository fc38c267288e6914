// RUN: sim
// Results of `@make` are held while a second function calls it too: as a kernel, and inlined.
!cell = memref<1xi32>
func.func private @make(%x: i32) -> !cell {
  %new = memref.alloc() : !cell
  affine.store %x, %new[0] : !cell
  return %new : !cell
}
func.func private @peek(%x: i32) -> i32 {
  %cell = func.call @make(%x) : (i32) -> !cell
  %v = affine.load %cell[0] : !cell
  return %v : i32
}
func.func private @remake(%x: i32) -> !cell {
  %cell = func.call @make(%x) : (i32) -> !cell
  return %cell : !cell
}
func.func @top(%x: i32) -> (i32, i32, i32, i32, i32) {
  %one = arith.constant 1 : i32
  %held = func.call @make(%x) : (i32) -> !cell
  %y = arith.addi %x, %one : i32
  %peeked = func.call @peek(%y) : (i32) -> i32
  %z = arith.addi %y, %one : i32
  %again = func.call @remake(%z) : (i32) -> !cell
  %last:2 = affine.for %i = 0 to 3 iter_args(%old = %again, %older = %held) -> (!cell, !cell) {
    %v = affine.load %old[0] : !cell
    %next = arith.addi %v, %one : i32
    %new = func.call @remake(%next) : (i32) -> !cell
    %unused = func.call @peek(%one) : (i32) -> i32
    affine.yield %new, %old : !cell, !cell
  }
  %a = affine.load %held[0] : !cell
  %b = affine.load %again[0] : !cell
  %c = affine.load %last#0[0] : !cell
  %d = affine.load %last#1[0] : !cell
  return %a, %peeked, %b, %c, %d : i32, i32, i32, i32, i32
}
