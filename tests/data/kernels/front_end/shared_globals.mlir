// RUN: build
// One instance writes, through a call, and another reads.
memref.global "private" @g : memref<1xi32> = dense<0> // error: instances cannot share a memory
func.func @write(%m: memref<1xi32>, %x: i32) {
  affine.store %x, %m[0] : memref<1xi32>
  return
}
func.func @put(%x: i32) {
  %g = memref.get_global @g : memref<1xi32>
  call @write(%g, %x) : (memref<1xi32>, i32) -> ()
  return
}
func.func @read() -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
func.func @get() -> i32 {
  %v = call @read() : () -> i32
  return %v : i32
}
handshake.func @top(%x: i32, %go: none) -> (i32, none) {
  %done = instance @put(%x, %go) : (i32, none) -> none
  %v, %end = instance @get(%done) : (none) -> (i32, none)
  return %v, %end : i32, none
}
// -----
// One kernel, instanced once in a function that is instanced twice.
memref.global "private" @last : memref<1xi32> = dense<0> // error: call these kernels from one `func.func`
func.func @swap(%x: i32) -> i32 {
  %g = memref.get_global @last : memref<1xi32>
  %old = affine.load %g[0] : memref<1xi32>
  affine.store %x, %g[0] : memref<1xi32>
  return %old : i32
}
handshake.func @inner(%x: i32, %go: none) -> (i32, none) {
  %v, %end = instance @swap(%x, %go) : (i32, none) -> (i32, none)
  return %v, %end : i32, none
}
handshake.func @top(%x: i32, %go: none) -> (i32, none) {
  %a, %done = instance @inner(%x, %go) : (i32, none) -> (i32, none)
  %b, %end = instance @inner(%a, %done) : (i32, none) -> (i32, none)
  return %b, %end : i32, none
}
