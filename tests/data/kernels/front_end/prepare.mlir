// RUN: opt --passes prepare-kernels --top top
// Calls are inlined, and constants fold through them.
func.func @pick(%c: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : i8
^second:
  return %b : i8
}
func.func @top(%a: i8, %b: i8) -> i8 {
  %no = arith.constant false
  %r = call @pick(%no, %a, %b) : (i1, i8, i8) -> i8
  return %r : i8
}
// CHECK: func.func @top
// CHECK-NOT: call
// CHECK-NOT: cf.
// CHECK: return %b
// -----
// An array whose addresses are constants becomes values, whatever its size.
func.func @top(%a: i8) -> i8 {
  %at = arith.constant 700 : index
  %local = memref.alloca() : memref<1000xi8>
  memref.store %a, %local[%at] : memref<1000xi8>
  %x = memref.load %local[%at] : memref<1000xi8>
  return %x : i8
}
// CHECK-NOT: memref
// CHECK: return %a
// -----
// An element that is read before it is written stays as state.
func.func @top(%a: i8, %i: index) -> i8 {
  %local = memref.alloca() : memref<2xi8>
  %x = memref.load %local[%i] : memref<2xi8>
  memref.store %a, %local[%i] : memref<2xi8>
  return %x : i8
}
// CHECK-COUNT-2: : memref<1xi8> = dense
// CHECK-NOT: memref<2xi8>
// -----
// A large array with a computed address stays a memory, and one that is never read goes.
func.func @top(%a: i8, %i: index) -> i8 {
  %read = memref.alloca() : memref<64xi8>
  %unread = memref.alloca() : memref<99xi8>
  %x = memref.load %read[%i] : memref<64xi8>
  memref.store %a, %read[%i] : memref<64xi8>
  memref.store %a, %unread[%i] : memref<99xi8>
  return %x : i8
}
// CHECK-COUNT-1: : memref<64xi8> = dense
// CHECK-NOT: memref<99xi8>
// -----
// A memref that a loop carries unchanged is still one memory.
func.func @top(%a: memref<8xi8>, %b: memref<8xi8>, %n: index, %x: i8) {
  scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b) -> (memref<8xi8>, memref<8xi8>) {
    memref.store %x, %q[%i] : memref<8xi8>
    scf.yield %p, %q : memref<8xi8>, memref<8xi8>
  }
  return
}
// CHECK-COUNT-1: memref.store
