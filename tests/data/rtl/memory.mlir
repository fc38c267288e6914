// Two stores compete for the write port, and two loads follow them. The last word stays zero.
handshake.func @top(%i: index, %j: index, %k: index, %v: i16, %go: none) -> (i16, i16, none)
    attributes {resNames = ["x", "y", "done"]} {
  %m:6 = memory[ld = 2, st = 2] (%d0, %a0, %d1, %a1, %r0, %r1) {id = 0 : i32, lsq = false}
      : memref<1000xi16>, (i16, index, i16, index, index, index) -> (i16, i16, none, none, none, none)
  %w = arith.addi %v, %v : i16
  %d0, %a0 = store [%i] %v, %go : index, i16
  %d1, %a1 = store [%j] %w, %go : index, i16
  %stored = join %m#2, %m#3 : none, none
  %x, %r0 = load [%i] %m#0, %stored : index, i16
  %y, %r1 = load [%k] %m#1, %stored : index, i16
  %done = join %m#4, %m#5 : none, none
  return %x, %y, %done : i16, i16, none
}
