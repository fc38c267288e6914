// `old = m[0]; m[0] = x; return old`, in a function that is instanced.
handshake.func @swap(%x: i8, %go: none) -> (i8, none) {
  %loaded, %stored, %read = memory[ld = 1, st = 1] (%data, %to, %from) {id = 0 : i32, lsq = false} : memref<2xi8>, (i8, index, index) -> (i8, none, none)
  %zero = constant %go {value = 0 : index} : index
  %old, %from = load [%zero] %loaded, %go : index, i8
  %data, %to = store [%zero] %x, %read : index, i8
  %done = join %go, %stored : none, none
  return %old, %done : i8, none
}
handshake.func @top(%x: i8, %go: none) -> (i8, none) {
  %old, %done = instance @swap(%x, %go) : (i8, none) -> (i8, none)
  return %old, %done : i8, none
}
