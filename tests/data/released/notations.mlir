// From the first release: opt. Its vector file uses every notation for a token.
handshake.func @notation(%n: i72, %flag: i1, %pair: tuple<i8, none>, %point: !hw.struct<x: i8, y: i8>, %i: index, %m: memref<2x2xi8>, %go: none, ...) -> (i72, i1, tuple<i8, none>, !hw.struct<x: i8, y: i8>, i8, none)
    attributes {argNames = ["n", "flag", "pair", "point", "i", "m", "go"], resNames = ["out0", "out1", "out2", "out3", "out4", "out5"]} {
  %0 = arith.constant 2 : index
  %1 = arith.muli %a, %0 : index
  %2 = arith.addi %1, %b : index
  %w, %done = extmemory[ld = 1, st = 0] (%m : memref<2x2xi8>) (%2) {id = 0 : i32} : (index) -> (i8, none)
  %word, %a, %b = load [%i, %i] %w, %go : index, index, i8
  return %n, %flag, %pair, %point, %word, %done : i72, i1, tuple<i8, none>, !hw.struct<x: i8, y: i8>, i8, none
}
