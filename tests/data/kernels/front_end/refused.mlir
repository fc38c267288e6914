// RUN: opt --passes prepare-kernels
func.func @even(%n: i8) -> i8 {
  %r = call @odd(%n) : (i8) -> i8
  return %r : i8
}
func.func @odd(%n: i8) -> i8 {
  %r = call @even(%n) : (i8) -> i8 // error: recursion is not supported
  return %r : i8
}
// -----
func.func @f(%m: memref<?xi32>) { // error: has a dynamic shape
  return
}
// -----
func.func @f(%n: index) {
  %m = memref.alloc(%n) : memref<?xi32> // error: has a dynamic shape
  return
}
// -----
func.func @f(%m: memref<4xi32, strided<[-2]>>) { // error: has elements ahead of its start
  return
}
// -----
func.func @f(%m: memref<4xf128>) { // error: the type `f128` is not supported
  return
}
// -----
func.func @f(%a: i32) {
  %x = arith.sitofp %a : i32 to f80 // error: the type `f80` is not supported
  return
}
// -----
func.func @f(%m: memref<4xi32>, %n: index) -> memref<?xi32, strided<[1]>> { // error: whose shape depends on its inputs
  %v = memref.subview %m[0] [%n] [1] : memref<4xi32> to memref<?xi32, strided<[1]>>
  return %v : memref<?xi32, strided<[1]>>
}
// -----
func.func @f(%go: none) { // error: no values of type `none`
  return
}
// -----
func.func private @outside(memref<4xi8>) // error: a module that you supply cannot have a memref
func.func @f(%m: memref<4xi8>) {
  call @outside(%m) : (memref<4xi8>) -> ()
  return
}
// -----
func.func @f() {
  call @nowhere() : () -> () // error: is not a `func.func` of this file
  return
}
// -----
func.func @g(%a: i8) {
  return
}
func.func @f(%a: i16) {
  call @g(%a) : (i16) -> () // error: expected a value of type `i8`, found `i16`
  return
}
// -----
func.func @f() {
  return
}
memref.global @f : memref<i8> = dense<0> // error: `@f` is defined twice
// -----
memref.global @g : memref<4xi8> // error: is defined outside this file
// -----
memref.global @g : memref<4xi8> = dense<1>
func.func @f() {
  %g = memref.get_global @g : memref<5xi8> // error: expected a value of type `memref<4xi8>`
  return
}
// -----
func.func @f(%c: i1) -> i8 {
  cf.cond_br %c, ^set, ^use
^set:
  %x = arith.constant 1 : i8
  cf.br ^use
^use:
  return %x : i8 // error: not defined on every path
}
// -----
func.func @f(%a: i8) -> i8 {
  %x = arith.addi %x, %a : i8 // error: not defined on every path
  return %x : i8
}
// -----
func.func @f(%a: i8) {
  cf.br ^next(%a : i8) // error: must pass 0 values, but passes 1
^next:
  return
}
// -----
func.func @f(%a: i8) -> i8 {
  %b = arith.addi %a, %a : i8 // error: must end in a branch or `func.return`
}
// -----
func.func @f(%c: i1) {
  scf.if %c {
    return // error: must be the last op of its block
  }
  return
}
// -----
func.func @f(%c: i1) -> i1 {
  %r = scf.if %c -> i1 { // error: needs an `else`
    scf.yield %c : i1
  }
  return %r : i1
}
// -----
func.func @f(%n: index, %a: i8) {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %a) -> i8 {
    scf.yield %i : index // error: expected a value of type `i8`, found `index`
  }
  return
}
// -----
func.func @f(%a: i8) {
  cf.switch %a : i8, [default: ^end, 255: ^end, -1: ^end] // error: two cases for -1
^end:
  return
}
// -----
func.func @f(%m: memref<4x4xi8>, %i: index) {
  %x = memref.load %m[%i] : memref<4x4xi8> // error: an index for each of 2 dimensions
  return
}
// -----
func.func @f(%a: memref<4xi8>, %b: memref<5xi8>) {
  memref.copy %a, %b : memref<4xi8> to memref<5xi8> // error: cannot copy
  return
}
// -----
func.func @f(%m: memref<4xi8>) {
  %v = memref.subview %m[0] [2] [1] : memref<4xi8> to memref<3xi8> // error: cannot turn `memref<4xi8>` into `memref<3xi8>`
  return
}
// -----
func.func @f(%i: index) {
  %x = affine.apply affine_map<(d0) -> (d0 mod 0)>(%i) // error: a positive number after `mod`
  return
}
// -----
#map = affine_map<(d0) -> (d1)> // error: `d1` is no dimension or symbol
// -----
func.func @f() {
  affine.for %i = 0 to 4 step 0 {} // error: cannot have `step = 0
  return
}
// -----
func.func @f() { // error: never returns
  cf.br ^forever
^forever:
  cf.br ^forever
}
