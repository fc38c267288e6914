// As CIRCT's conversion leaves a kernel with constant globals.
memref.global "private" constant @squares : memref<4xi8> = dense<[0, 1, 4, 9]>
memref.global "private" constant @cubes : memref<4xi8> = dense<[0, 1, 8, 27]>
handshake.func @top(%i: index, %go: none, ...) -> (i8, none) attributes {argNames = ["in0", "in1"], resNames = ["out0", "out1"]} {
  %0:2 = memory[ld = 1, st = 0] (%to_squares) {id = 1 : i32, lsq = false} : memref<4xi8>, (index) -> (i8, none)
  %1:2 = memory[ld = 1, st = 0] (%to_cubes) {id = 0 : i32, lsq = false} : memref<4xi8>, (index) -> (i8, none)
  %done = join %go, %1#1, %0#1 : none, none, none
  %2 = memref.get_global @cubes : memref<4xi8>
  %cube, %to_cubes = load [%i] %1#0, %go : index, i8
  %3 = memref.get_global @squares : memref<4xi8>
  %square, %to_squares = load [%i] %0#0, %go : index, i8
  %difference = arith.subi %cube, %square : i8
  return %difference, %done : i8, none
}
