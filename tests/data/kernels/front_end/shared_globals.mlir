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
// -----
// Not scratch space: the loop leaves the last element as another instance wrote it.
memref.global "private" @g : memref<4xi32> = dense<0> // error: instances cannot share a memory
func.func @most(%x: i32, %i: index) -> i32 {
  %g = memref.get_global @g : memref<4xi32>
  affine.for %j = 0 to 3 {
    affine.store %x, %g[%j] : memref<4xi32>
  }
  %v = memref.load %g[%i] : memref<4xi32>
  affine.store %x, %g[3] : memref<4xi32>
  return %v : i32
}
handshake.func @top(%x: i32, %i: index, %go: none) -> (i32, none) {
  %a, %done = instance @most(%x, %i, %go) : (i32, index, none) -> (i32, none)
  %b, %end = instance @most(%a, %i, %done) : (i32, index, none) -> (i32, none)
  return %b, %end : i32, none
}
// -----
// Nor is a global that only some calls write.
memref.global "private" @g : memref<1xi32> = dense<0> // error: instances cannot share a memory
func.func @latch(%x: i32, %sets: i1) -> i32 {
  %g = memref.get_global @g : memref<1xi32>
  scf.if %sets {
    affine.store %x, %g[0] : memref<1xi32>
  }
  %v = affine.load %g[0] : memref<1xi32>
  return %v : i32
}
handshake.func @top(%x: i32, %p: i1, %q: i1, %go: none) -> (i32, none) {
  %a, %done = instance @latch(%x, %p, %go) : (i32, i1, none) -> (i32, none)
  %b, %end = instance @latch(%a, %q, %done) : (i32, i1, none) -> (i32, none)
  return %b, %end : i32, none
}
