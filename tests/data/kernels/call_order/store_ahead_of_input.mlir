// `a[0] = 5; a[k] = 77; return a[0]`. The first store does not wait for `k`, so this is not raised.
handshake.func @top(%a: memref<2xi8>, %k: index, %go: none) -> (i8, none) {
  %loaded, %stored:2, %read = extmemory[ld = 1, st = 2] (%a : memref<2xi8>) (%d0, %a0, %d1, %a1, %a2) {id = 0 : i32} : (i8, index, i8, index, index) -> (i8, none, none, none)
  %zero = constant %go {value = 0 : index} : index
  %five = constant %go {value = 5 : i8} : i8
  %other = constant %go {value = 77 : i8} : i8
  %d0, %a0 = store [%zero] %five, %go : index, i8
  %second = join %go, %stored#0 : none, none
  %d1, %a1 = store [%k] %other, %second : index, i8
  %third = join %go, %stored#0, %stored#1 : none, none, none
  %result, %a2 = load [%zero] %loaded, %third : index, i8
  %done = join %go, %stored#0, %stored#1, %read : none, none, none, none
  return %result, %done : i8, none
}
