// RUN: opt
// CHECK: %r = buffer [2] seq %a {initValues = [1, -1]} : i32
#place = loc("design.py":3:1)
!pair = !hw.struct<x: i32, "y z": i1>
"builtin.module"() ({
  "handshake.func"() <{function_type = (i32) -> i32, sym_name = "outside", sym_visibility = "private"}> ({
  }) {argNames = ["sample"], resNames = ["out0"]} : () -> ()
  "handshake.func"() <{function_type = (i32, none, index, memref<4xi32>, i1) -> (i32, none), sym_name = "top"}> ({
  ^bb0(%a: i32 loc(#place), %go: none loc(unknown), %i: index, %m: memref<4xi32>, %c: i1):
    %s = "handshake.source"() : () -> none loc(#later)
    %n = "handshake.never"() {tool.note = #tool<"a > b", [(x) -> {y}]>, flag} : () -> i100
    %k = "handshake.constant"(%go) <{value = 0xFD : i8}> : (none) -> i8
    %q = "handshake.buffer"(%a) <{bufferType = #handshake<buffer_type_enum fifo>, slots = 2 : i32}> : (i32) -> i32
    %r = "handshake.buffer"(%a) {bufferType = #handshake<buffer_type_enum seq>, initValues = [1, -1], slots = 2 : i32} : (i32) -> i32
    %f:2 = "handshake.fork"(%a) : (i32) -> (i32, i32)
    %l:2 = "handshake.lazy_fork"(%f#1) : (i32) -> (i32, i32)
    %g = "handshake.merge"(%l#0, %l#1) : (i32, i32) -> i32
    %v, %which = "handshake.control_merge"(%a, %g) : (i32, i32) -> (i32, i1)
    %x = "handshake.mux"(%c, %a, %v) : (i1, i32, i32) -> i32
    %t, %e = "handshake.cond_br"(%c, %x) : (i1, i32) -> (i32, i32)
    %b = "handshake.br"(%t) : (i32) -> i32
    %j = "handshake.join"(%a, %c) : (i32, i1) -> none
    %y:2 = "handshake.sync"(%b, %j) : (i32, none) -> (i32, none)
    %p = "handshake.pack"(%a, %go) : (i32, none) -> tuple<i32, none>
    %u:2 = "handshake.unpack"(%p) : (tuple<i32, none>) -> (i32, none)
    %mem:3 = "handshake.memory"(%sd, %sa, %i) <{id = 0 : i32, ldCount = 1 : i32, lsq = false, memRefType = memref<4xi32>, stCount = 1 : i32}> : (i32, index, index) -> (i32, none, none)
    %ext:2 = "handshake.extmemory"(%m, %la) <{id = 1 : i32, ldCount = 1 : i32, stCount = 0 : i32}> : (memref<4xi32>, index) -> (i32, none)
    %ld, %la = "handshake.load"(%i, %ext#0, %go) : (index, i32, none) -> (i32, index)
    %sd, %sa = "handshake.store"(%i, %a, %go) : (index, i32, none) -> (i32, index)
    %o = "handshake.instance"(%a) <{module = @outside}> : (i32) -> i32
    %w = "hw.struct_create"(%a, %c) : (i32, i1) -> !pair
    %wx = "hw.struct_extract"(%w) {field = "x"} : (!pair) -> i32
    %wi = "hw.struct_inject"(%w, %which) <{fieldIndex = 1 : i32}> : (!pair, i1) -> !pair
    %we:2 = "hw.struct_explode"(%wi) : (!pair) -> (i32, i1)
    %three = "hw.constant"() <{value = 3 : i4}> : () -> i4
    %bits = "comb.extract"(%a) <{lowBit = 2 : i32}> : (i32) -> i3
    %both = "comb.concat"(%a, %c) : (i32, i1) -> i33
    %less = "arith.cmpi"(%a, %o) <{predicate = 6 : i64}> : (i32, i32) -> i1
    %sum = "arith.addi"(%a, %ld) <{overflowFlags = #arith.overflow<nsw>}> : (i32, i32) -> i32
    "handshake.sink"(%e) : (i32) -> ()
    "handshake.return"(%sum, %go) : (i32, none) -> () loc(fused<"x">[#place, callsite("f" at #place)])
  }) {argNames = ["a", "go", "i", "m", "c"], sizes = array<i32: 1, 2>, table = dense<"0x0100"> : tensor<2xi8>, scale = 1.5e-3 : f32} : () -> ()
}) : () -> ()
#later = loc("design.py":4:1 to :9)
{-# external_resources: { tool: { text: "}" } } #-}
