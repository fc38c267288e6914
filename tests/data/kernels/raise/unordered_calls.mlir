// RUN: build --buffers minimal
// The buffer lets later calls load while an earlier one waits for `%x`.
handshake.func @top(%a: memref<2xi8>, %x: i8, %go: none) -> (i8, none) {
  %loaded, %stored, %read = extmemory[ld = 1, st = 1] (%a : memref<2xi8>) (%data, %to, %from) {id = 0 : i32} : (i8, index, index) -> (i8, none, none) // warning: pass `x` and `go` through one `sync`
  %zero = constant %go {value = 0 : index} : index
  %old, %from = load [%zero] %loaded, %go : index, i8
  %later = buffer [2] seq %read : none
  %one = constant %later {value = 1 : index} : index
  %data, %to = store [%one] %x, %later : index, i8
  return %old, %stored : i8, none
}
// -----
// With that change the calls are ordered.
// CHECK: turn
handshake.func @top(%a: memref<2xi8>, %early: i8, %start: none) -> (i8, none) {
  %x, %go = sync %early, %start : i8, none
  %loaded, %stored, %read = extmemory[ld = 1, st = 1] (%a : memref<2xi8>) (%data, %to, %from) {id = 0 : i32} : (i8, index, index) -> (i8, none, none)
  %zero = constant %go {value = 0 : index} : index
  %old, %from = load [%zero] %loaded, %go : index, i8
  %later = buffer [2] seq %read : none
  %one = constant %later {value = 1 : index} : index
  %data, %to = store [%one] %x, %later : index, i8
  return %old, %stored : i8, none
}
// -----
// A call with a false `%ends` never finishes, so no later call can wait for it.
handshake.func @top(%a: memref<2xi8>, %x: i8, %ends: i1, %go: none) -> (i8, none) {
  %loaded, %stored, %read = extmemory[ld = 1, st = 1] (%a : memref<2xi8>) (%data, %to, %from) {id = 0 : i32} : (i8, index, index) -> (i8, none, none) // warning: each token on `go` leads to one on `out1`
  %zero = constant %go {value = 0 : index} : index
  %old, %from = load [%zero] %loaded, %go : index, i8
  %data, %to = store [%zero] %x, %read : index, i8
  %done, %dropped = cond_br %ends, %stored : none
  return %old, %done : i8, none
}
