// RUN: opt --passes lower-tuples

// CHECK-NOT: tuple<
// CHECK: -> (!hw.struct<inner: !hw.struct<field0: i8, field1: none>>, i8)
// CHECK-NOT: tuple<
// CHECK: hw.struct_create (%a, %go) : !hw.struct<field0: i8, field1: none>
// CHECK-NOT: tuple<
// CHECK: hw.struct_explode
// CHECK-NOT: tuple<
handshake.func @nested(%a: i8, %go: none) -> (!hw.struct<inner: tuple<i8, none>>, i8) {
  %t = pack %a, %go : tuple<i8, none>
  %b = buffer [1] seq %t : tuple<i8, none>
  %s = hw.struct_create (%b) : !hw.struct<inner: tuple<i8, none>>
  %u:2 = unpack %b : tuple<i8, none>
  return %s, %u#0 : !hw.struct<inner: tuple<i8, none>>, i8
}
