// RUN: sim --reset-state
// A loaded word is the data of a store, with no op between them.
// CHECK: passed
handshake.func @top(%to: index, %from: index, %at: index, ...) -> (i8, none) {
  %m:5 = memory[ld = 2, st = 1] (%m#0, %to, %from, %at) {id = 0 : i32, lsq = false} : memref<4xi8>, (i8, index, index, index) -> (i8, i8, none, none, none)
  return %m#1, %m#2 : i8, none
}
