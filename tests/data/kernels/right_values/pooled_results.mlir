// RUN: sim
// Both loops keep so many results of `@make` that `@get` sees a crowd of memories. `@inner` is
// inlined once and called once, and that call must not overwrite what `@top` holds.
!cell = memref<1xi32>
func.func private @make(%x: i32) -> !cell {
  %new = memref.alloc() : !cell
  affine.store %x, %new[0] : !cell
  return %new : !cell
}
func.func private @get(%cell: memref<?xi32>) -> i32 {
  %v = affine.load %cell[0] : memref<?xi32>
  return %v : i32
}
func.func private @inner(%first: !cell, %x: i32) -> i32 {
  %last:16 = affine.for %i = 0 to 16 iter_args(%a0 = %first, %a1 = %first, %a2 = %first, %a3 = %first, %a4 = %first, %a5 = %first, %a6 = %first, %a7 = %first, %a8 = %first, %a9 = %first, %a10 = %first, %a11 = %first, %a12 = %first, %a13 = %first, %a14 = %first, %a15 = %first) -> (!cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell) {
    %new = func.call @make(%x) : (i32) -> !cell
    affine.yield %new, %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 : !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell
  }
  %oldest = memref.cast %last#15 : !cell to memref<?xi32>
  %v = func.call @get(%oldest) : (memref<?xi32>) -> i32
  return %v : i32
}
func.func @top(%first: !cell, %x: i32, %y: i32) -> (i32, i32, i32) {
  %view = memref.subview %first[0] [1] [1] : !cell to !cell
  %inlined = func.call @inner(%view, %y) : (!cell, i32) -> i32
  %last:16 = affine.for %i = 0 to 16 iter_args(%a0 = %first, %a1 = %first, %a2 = %first, %a3 = %first, %a4 = %first, %a5 = %first, %a6 = %first, %a7 = %first, %a8 = %first, %a9 = %first, %a10 = %first, %a11 = %first, %a12 = %first, %a13 = %first, %a14 = %first, %a15 = %first) -> (!cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell) {
    %new = func.call @make(%x) : (i32) -> !cell
    affine.yield %new, %a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14 : !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell, !cell
  }
  %oldest = memref.cast %last#15 : !cell to memref<?xi32>
  %called = func.call @inner(%first, %y) : (!cell, i32) -> i32
  %held = func.call @get(%oldest) : (memref<?xi32>) -> i32
  return %held, %inlined, %called : i32, i32, i32
}
