// RUN: opt --passes canonicalize

// CHECK: arith.xori %a, %b : i8
// CHECK-COUNT-1: arith.extui
handshake.func @extensions(%a: i8, %b: i8) -> i32 {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %r = arith.xori %x, %y : i32
  return %r : i32
}
// -----
// CHECK: mux %s [%a, %b, %c] : i2, i8
// CHECK-COUNT-1: arith.extsi
handshake.func @over_mux(%s: i2, %a: i8, %b: i8, %c: i8) -> i32 {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %z = arith.extsi %c : i8 to i32
  %r = mux %s [%x, %y, %z] : i2, i32
  return %r : i32
}
// -----
// CHECK: arith.cmpi ult, %a, %b : i8
handshake.func @comparison(%a: i8, %b: i8) -> i1 {
  %x = arith.extui %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %r = arith.cmpi slt, %x, %y : i32
  return %r : i1
}
// -----
// CHECK-COUNT-1: arith.muli
// CHECK-COUNT-1: arith.addi %a, %b
handshake.func @shared_trigger(%a: i8, %b: i8, %go: none) -> i8 {
  %k = constant %go {value = 5 : i8} : i8
  %l = constant %go {value = 5 : i8} : i8
  %x = arith.muli %a, %k : i8
  %y = arith.muli %l, %b : i8
  %r = arith.addi %x, %y : i8
  return %r : i8
}
// -----
// CHECK-COUNT-1: = pack
// CHECK-COUNT-2: = mux
handshake.func @tuples(%s: i1, %a: i8, %b: i4, %c: i8, %d: i4) -> tuple<i8, i4> {
  %x = pack %a, %b : tuple<i8, i4>
  %y = pack %c, %d : tuple<i8, i4>
  %r = mux %s [%x, %y] : i1, tuple<i8, i4>
  return %r : tuple<i8, i4>
}
// -----
// One merge for each field could mix the tuples.
// CHECK-COUNT-2: = pack
handshake.func @tuples_that_race(%a: i8, %b: i4, %c: i8, %d: i4) -> tuple<i8, i4> {
  %x = pack %a, %b : tuple<i8, i4>
  %y = pack %c, %d : tuple<i8, i4>
  %r = merge %x, %y : tuple<i8, i4>
  return %r : tuple<i8, i4>
}
// -----
// CHECK-COUNT-1: hw.struct_extract
handshake.func @only_field(%s: i1, %a: !hw.struct<x: i8>, %b: !hw.struct<x: i8>) -> i8 {
  %x = hw.struct_extract %a["x"] : !hw.struct<x: i8>
  %y = hw.struct_extract %b["x"] : !hw.struct<x: i8>
  %r = arith.select %s, %x, %y : i8
  return %r : i8
}
// -----
// The extensions differ, the sum carries, the truncation would widen, and %w has another user.
// CHECK: mux %s [%x, %y] : i1, i32
// CHECK: arith.addi %p, %q : i16
// CHECK: arith.xori %m, %n : i4
// CHECK: arith.andi %v, %w : i9
handshake.func @left_alone(%s: i1, %a: i8, %b: i8) -> (i32, i16, i4, i9, i9) {
  %x = arith.extui %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %mixed = mux %s [%x, %y] : i1, i32
  %p = arith.extui %a : i8 to i16
  %q = arith.extui %b : i8 to i16
  %sum = arith.addi %p, %q : i16
  %m = arith.trunci %a : i8 to i4
  %n = arith.trunci %b : i8 to i4
  %low = arith.xori %m, %n : i4
  %v = arith.extui %a : i8 to i9
  %w = arith.extui %b : i8 to i9
  %both = arith.andi %v, %w : i9
  return %mixed, %sum, %low, %both, %w : i32, i16, i4, i9, i9
}
// -----
// Each arm counts the trigger's tokens on its own.
// CHECK-COUNT-2: arith.muli
handshake.func @trigger_under_mux(%s: i1, %a: i8, %b: i8, %go: none) -> i8 {
  %k = constant %go {value = 5 : i8} : i8
  %x = arith.muli %a, %k : i8
  %y = arith.muli %b, %k : i8
  %r = mux %s [%x, %y] : i1, i8
  return %r : i8
}
