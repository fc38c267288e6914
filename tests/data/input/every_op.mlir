// RUN: opt
// Every Handshake op and type. `every_op_generic.mlir` is the same function in the generic form.
handshake.func private @outside(%sample: i32, ...) -> i32
// CHECK: handshake.func @outside(i32, ...) -> (i32)
// CHECK: argNames = ["sample"], resNames = ["out0"]
handshake.func @top(%a: i32, %go: none, %i: index, %m: memref<4xi32>, %c: i1) -> (i32, none) {
  // CHECK: argNames = ["a", "go", "i", "m", "c"], resNames = ["out0", "out1"]
  %s = source
  %n = never : i100
  %k = constant %go {value = -3 : i8} : i8
  %q = buffer [2] fifo %a : i32
  %r = buffer [2] seq %a {initValues = [1, -1]} : i32
  // CHECK: %r = buffer [2] seq %a {initValues = [1, -1]} : i32
  %f:2 = fork [2] %a : i32
  %l:2 = lazy_fork [2] %f#1 : i32
  // CHECK: %l_0, %l_1 = lazy_fork [2] %f_1 : i32
  %g = merge %l#0, %l#1 : i32
  %v, %which = control_merge %a, %g : i32, i1
  %x = mux %c [%a, %v] : i1, i32
  %t, %e = cond_br %c, %x : i32
  %b = br %t : i32
  %j = join %a, %c : i32, i1
  %y:2 = sync %b, %j : i32, none
  %p = pack %a, %go : tuple<i32, none>
  %u:2 = unpack %p : tuple<i32, none>
  %mem:3 = memory[ld = 1, st = 1] (%sd, %sa, %i) {id = 0 : i32, lsq = false} : memref<4xi32>, (i32, index, index) -> (i32, none, none)
  %ext:2 = extmemory[ld = 1, st = 0] (%m : memref<4xi32>) (%la) {id = 1 : i32} : (index) -> (i32, none)
  %ld, %la = load [%i] %ext#0, %go : index, i32
  %sd, %sa = store [%i] %a, %go : index, i32
  // CHECK: %sd, %sa = store [%i] %a, %go : index, i32
  %o = instance @outside(%a) : (i32) -> i32
  %w = hw.struct_create (%a, %c) : !hw.struct<x: i32, "y z": i1>
  %wx = hw.struct_extract %w["x"] : !hw.struct<x: i32, "y z": i1>
  %wi = hw.struct_inject %w["y z"], %which : !hw.struct<x: i32, "y z": i1>
  // CHECK: %wi = hw.struct_inject %w["y z"], %which : !hw.struct<x: i32, "y z": i1>
  %we:2 = hw.struct_explode %wi : !hw.struct<x: i32, "y z": i1>
  %three = hw.constant 3 : i4
  %bits = comb.extract %a from 2 : (i32) -> i3
  %both = comb.concat %a, %c : i32, i1
  %less = arith.cmpi ult, %a, %o : i32
  %sum = arith.addi %a, %ld overflow<nsw> : i32
  sink %e : i32
  return {note} %sum, %go : i32, none
  // CHECK: return %sum, %go : i32, none
}
