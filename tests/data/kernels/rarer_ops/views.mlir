func.func private @first_row(%m: memref<?x?xi32, strided<[?, ?], offset: ?>>, %which: i1) -> memref<?xi32, strided<[?], offset: ?>> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  %columns = memref.dim %m, %c1 : memref<?x?xi32, strided<[?, ?], offset: ?>>
  cf.cond_br %which, ^row, ^column
^row:
  %row = memref.subview %m[0, 0] [1, %columns] [1, 1] : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
  return %row : memref<?xi32, strided<[?], offset: ?>>
^column:
  %column = memref.subview %m[0, 1] [%rows, 1] [1, 1] : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
  return %column : memref<?xi32, strided<[?], offset: ?>>
}
func.func @top(%a: memref<4x6xi32>, %bytes: memref<16xi8>, %o: memref<12xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %true = arith.constant true
  %odd = arith.trunci %x : i32 to i1
  %even = arith.xori %odd, %true : i1
  %aligned = memref.assume_alignment %a, 4 : memref<4x6xi32>
  %turned = memref.transpose %aligned (i, j) -> (j, i) : memref<4x6xi32> to memref<6x4xi32, strided<[1, 6]>>
  %open = memref.cast %turned : memref<6x4xi32, strided<[1, 6]>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %p = func.call @first_row(%open, %odd) : (memref<?x?xi32, strided<[?, ?], offset: ?>>, i1) -> memref<?xi32, strided<[?], offset: ?>>
  %q = func.call @first_row(%open, %even) : (memref<?x?xi32, strided<[?, ?], offset: ?>>, i1) -> memref<?xi32, strided<[?], offset: ?>>
  %v0 = memref.load %p[%c2] : memref<?xi32, strided<[?], offset: ?>>
  %v1 = memref.load %q[%c2] : memref<?xi32, strided<[?], offset: ?>>
  affine.store %v0, %o[0] : memref<12xi32>
  affine.store %v1, %o[1] : memref<12xi32>

  // An allocation whose size is chosen at run time.
  %length = memref.dim %q, %c0 : memref<?xi32, strided<[?], offset: ?>>
  %copy = memref.alloc(%length) : memref<?xi32>
  memref.copy %q, %copy : memref<?xi32, strided<[?], offset: ?>> to memref<?xi32>
  %last = arith.subi %length, %c1 : index
  %v2 = memref.load %copy[%last] : memref<?xi32>
  affine.store %v2, %o[2] : memref<12xi32>

  // Views of two memories of different sizes change places in a loop.
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %a : memref<4x6xi32> -> memref<i32>, index, index, index, index, index
  %diagonal = memref.reinterpret_cast %base to offset: [%sizes#0], sizes: [%c2], strides: [%strides#0] : memref<i32> to memref<?xi32, strided<[?], offset: ?>>
  %any = memref.cast %copy : memref<?xi32> to memref<?xi32, strided<[?], offset: ?>>
  %swapped:2 = scf.for %i = %c0 to %length step %c1 iter_args(%from = %diagonal, %to = %any)
      -> (memref<?xi32, strided<[?], offset: ?>>, memref<?xi32, strided<[?], offset: ?>>) {
    %old = memref.load %from[%c1] : memref<?xi32, strided<[?], offset: ?>>
    %before = memref.atomic_rmw addi %old, %to[%c1] : (i32, memref<?xi32, strided<[?], offset: ?>>) -> i32
    scf.yield %to, %from : memref<?xi32, strided<[?], offset: ?>>, memref<?xi32, strided<[?], offset: ?>>
  }
  %chosen = arith.select %odd, %swapped#0, %swapped#1 : memref<?xi32, strided<[?], offset: ?>>
  %v3 = memref.load %chosen[%c1] : memref<?xi32, strided<[?], offset: ?>>
  affine.store %v3, %o[3] : memref<12xi32>

  // Words in an argument of bytes, and in bytes that are only ever words.
  %words = memref.view %bytes[%c4][] : memref<16xi8> to memref<3xi32>
  %halves = memref.view %bytes[%c2][%c2] : memref<16xi8> to memref<?x2xi16>
  %half = memref.load %halves[%c1, %c1] : memref<?x2xi16>
  memref.store %half, %halves[%c0, %c1] : memref<?x2xi16>
  %v4 = memref.load %words[%c0] : memref<3xi32>
  affine.store %v4, %o[4] : memref<12xi32>
  %v5 = memref.alloca_scope -> (i32) {
    %pool = memref.alloca() {alignment = 4} : memref<32xi8>
    %low = memref.view %pool[%c0][] : memref<32xi8> to memref<3xi32>
    %high = memref.view %pool[%c8][] : memref<32xi8> to memref<3xi32>
    memref.copy %words, %high : memref<3xi32> to memref<3xi32>
    %shared = memref.load %low[%c2] : memref<3xi32>
    memref.alloca_scope.return %shared : i32
  }
  affine.store %v5, %o[5] : memref<12xi32>

  %pairs = memref.expand_shape %p [[0, 1]] output_shape [%c2, 2] : memref<?xi32, strided<[?], offset: ?>> into memref<?x2xi32, strided<[?, ?], offset: ?>>
  %v6 = memref.load %pairs[%c1, %c1] : memref<?x2xi32, strided<[?, ?], offset: ?>>
  affine.store %v6, %o[6] : memref<12xi32>
  %backwards = memref.subview %o[11] [4] [-1] : memref<12xi32> to memref<4xi32, strided<[-1], offset: 11>>
  %corner = memref.subview %a[1, 5] [3, 1] [1, 1] : memref<4x6xi32> to memref<3x1xi32, strided<[6, 1], offset: 11>>
  %line = memref.collapse_shape %corner [[0, 1]] : memref<3x1xi32, strided<[6, 1], offset: 11>> into memref<3xi32, strided<[6], offset: 11>>
  affine.for %i = 0 to 3 {
    %v = affine.load %line[%i] : memref<3xi32, strided<[6], offset: 11>>
    affine.store %v, %backwards[%i] : memref<4xi32, strided<[-1], offset: 11>>
  }
  return
}
