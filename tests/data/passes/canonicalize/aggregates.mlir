// RUN: opt --passes canonicalize

// CHECK-COUNT-1: sync
// CHECK-NOT: pack
handshake.func @nested(%a: i8, %b: i16, %c: i1) -> (i8, i16, i1, i1) {
  %p = pack %a, %b : tuple<i8, i16>
  %t = pack %p, %c : tuple<tuple<i8, i16>, i1>
  %f:2 = fork [2] %t : tuple<tuple<i8, i16>, i1>
  %o:2 = unpack %f#0 : tuple<tuple<i8, i16>, i1>
  %q:2 = unpack %f#1 : tuple<tuple<i8, i16>, i1>
  %i:2 = unpack %o#0 : tuple<i8, i16>
  return %i#0, %i#1, %o#1, %q#1 : i8, i16, i1, i1
}
// -----
// CHECK-NOT: pack
// CHECK: return %t
handshake.func @copy(%t: tuple<i8, none, i1>) -> tuple<i8, none, i1> {
  %u:3 = unpack %t : tuple<i8, none, i1>
  %p = pack %u#0, %u#1, %u#2 : tuple<i8, none, i1>
  return %p : tuple<i8, none, i1>
}
// -----
// CHECK: = unpack %t
// CHECK: = pack
handshake.func @swap(%t: tuple<i8, i8>) -> tuple<i8, i8> {
  %u:2 = unpack %t : tuple<i8, i8>
  %p = pack %u#1, %u#0 : tuple<i8, i8>
  return %p : tuple<i8, i8>
}
// -----
// An op that takes both fields waits for both anyway.
// CHECK-NOT: sync
// CHECK: arith.subi %b, %a
handshake.func @joined(%a: i8, %b: i8) -> i8 {
  %t = pack %a, %b : tuple<i8, i8>
  %u:2 = unpack %t : tuple<i8, i8>
  %d = arith.subi %u#1, %u#0 : i8
  return %d : i8
}
// -----
// The dead field leaves the buffer, and its token is still awaited.
// CHECK-NOT: tuple<
// CHECK: sync %a, %b
// CHECK: buffer [4] fifo
// CHECK-NOT: tuple<
handshake.func @dead_in_buffer(%a: i8, %b: i64) -> i8 {
  %t = pack %a, %b : tuple<i8, i64>
  %q = buffer [4] fifo %t : tuple<i8, i64>
  %u:2 = unpack %q : tuple<i8, i64>
  return %u#0 : i8
}
// -----
// CHECK: ] : i1, i8
handshake.func @dead_in_mux(%s: i1, %x: tuple<i64, i8>, %y: tuple<i64, i8>) -> i8 {
  %m = mux %s [%x, %y] : i1, tuple<i64, i8>
  %u:2 = unpack %m : tuple<i64, i8>
  return %u#1 : i8
}
// -----
// CHECK-NOT: hw.struct_
// CHECK: sync %b, %a
// CHECK-NOT: hw.struct_
handshake.func @extract_of_create(%a: i8, %b: i4) -> i4 {
  %s = hw.struct_create (%a, %b) : !hw.struct<x: i8, y: i4>
  %y = hw.struct_extract %s["y"] : !hw.struct<x: i8, y: i4>
  return %y : i4
}
// -----
// CHECK-NOT: hw.struct_inject
// CHECK-COUNT-1: hw.struct_extract %s["x"]
handshake.func @extract_of_inject(%s: !hw.struct<x: i8, y: i4>, %v: i4) -> (i8, i4) {
  %t = hw.struct_inject %s["y"], %v : !hw.struct<x: i8, y: i4>
  %x = hw.struct_extract %t["x"] : !hw.struct<x: i8, y: i4>
  %y = hw.struct_extract %t["y"] : !hw.struct<x: i8, y: i4>
  return %x, %y : i8, i4
}
// -----
// CHECK-NOT: hw.struct_
// CHECK: return %s
handshake.func @create_of_extracts(%s: !hw.struct<x: i8, y: i4>) -> !hw.struct<x: i8, y: i4> {
  %x = hw.struct_extract %s["x"] : !hw.struct<x: i8, y: i4>
  %y = hw.struct_extract %s["y"] : !hw.struct<x: i8, y: i4>
  %t = hw.struct_create (%x, %y) : !hw.struct<x: i8, y: i4>
  return %t : !hw.struct<x: i8, y: i4>
}
