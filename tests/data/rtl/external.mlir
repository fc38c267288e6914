// Two loads that meet in a join, a third on its own, and a store; also a memory of one word.
handshake.func @top(%m: memref<300xi8>, %one: memref<1xi8>, %i: index, %j: index, %v: i8)
    -> (i8, i8, i8, none) attributes {resNames = ["x", "y", "z", "done"]} {
  %far = arith.constant 100 : index
  %to = arith.addi %i, %far : index
  %p:7 = extmemory[ld = 3, st = 1] (%m : memref<300xi8>) (%v, %to, %i, %j, %j) {id = 0 : i32}
      : (i8, index, index, index, index) -> (i8, i8, i8, none, none, none, none)
  %sum = arith.addi %p#0, %p#1 : i8
  %zero = constant %p#4 {value = 0 : index} : index
  %q:2 = extmemory[ld = 1, st = 0] (%one : memref<1xi8>) (%zero) {id = 1 : i32} : (index) -> (i8, none)
  return %sum, %p#2, %q#0, %p#3 : i8, i8, i8, none
}
