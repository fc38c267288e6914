// RUN: sim --stall 30
// No data passes between the instances: each call writes a global before it reads it.
memref.global "private" @all : memref<8xi32> = uninitialized
memref.global "private" @some : memref<2xi32> = dense<7>
func.func @fill(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    %n = arith.index_cast %i : index to i32
    %v = arith.addi %x, %n : i32
    affine.store %v, %m[7 - %i] : memref<8xi32>
  }
  return
}
func.func @pick(%x: i32, %i: index) -> i32 {
  %all = memref.get_global @all : memref<8xi32>
  %some = memref.get_global @some : memref<2xi32>
  call @fill(%all, %x) : (memref<8xi32>, i32) -> ()
  %v = memref.load %all[%i] : memref<8xi32>
  affine.store %v, %some[1] : memref<2xi32>
  %w = affine.load %some[1] : memref<2xi32>
  return %w : i32
}
handshake.func @top(%x: i32, %i: index, %go: none) -> (i32, none) {
  %a, %first = instance @pick(%x, %i, %go) : (i32, index, none) -> (i32, none)
  %b, %done = instance @pick(%a, %i, %first) : (i32, index, none) -> (i32, none)
  return %b, %done : i32, none
}
