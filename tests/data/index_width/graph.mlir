// Inside, `index` has 64 bits: it is sign-extended on the way in and cut on the way out,
// but a select or an address is zero-extended.
handshake.func @top(%a: index, %pair: tuple<index, i8>, %s: index, %m: memref<4xindex>, %go: none)
    -> (i64, index, tuple<index, i8>, i8, i64, none) attributes {resNames = ["wide", "twice", "same", "picked", "loaded", "done"]} {
  %wide = arith.index_cast %a : index to i64
  %twice = arith.addi %a, %a : index
  %k0 = arith.constant 10 : i8
  %k1 = arith.constant 11 : i8
  %k2 = arith.constant 12 : i8
  %k3 = arith.constant 13 : i8
  %picked = mux %s [%k0, %k1, %k2, %k3] : index, i8
  %mem:3 = extmemory[ld = 1, st = 1] (%m : memref<4xindex>) (%data, %to, %from) {id = 0 : i32} : (index, index, index) -> (index, none, none)
  %old, %from = load [%s] %mem#0, %go : index, index
  %data, %to = store [%s] %twice, %mem#2 : index, index
  %loaded = arith.index_cast %old : index to i64
  return %wide, %twice, %pair, %picked, %loaded, %mem#1 : i64, index, tuple<index, i8>, i8, i64, none
}
