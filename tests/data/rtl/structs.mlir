// Nested tuples, fields without bits, and every struct op, through an instance.
!point = !hw.struct<x: i4, flag: i1, y: i8>
handshake.func @swap(%p: !point, %y: i8) -> (!point, i8) {
  %old = hw.struct_extract %p["y"] : !point
  %new = hw.struct_inject %p["y"], %y : !point
  return %new, %old : !point, i8
}
handshake.func @top(%nested: tuple<tuple<i4, i1>, i8>, %y: i8, %go: none)
    -> (tuple<i8, tuple<i1, i4>>, i8, none) attributes {resNames = ["turned", "old", "done"]} {
  %inner, %low = unpack %nested : tuple<tuple<i4, i1>, i8>
  %x, %flag = unpack %inner : tuple<i4, i1>
  %point = hw.struct_create (%x, %flag, %low) : !point
  %new, %old = instance @swap(%point, %y) : (!point, i8) -> (!point, i8)
  %f:3 = hw.struct_explode %new : !point
  %pair = pack %f#1, %f#0 : tuple<i1, i4>
  %turned = pack %f#2, %pair : tuple<i8, tuple<i1, i4>>
  %empty = pack %go, %go : tuple<none, none>
  %mixed = pack %empty, %old : tuple<tuple<none, none>, i8>
  %late = buffer [2] seq %mixed : tuple<tuple<none, none>, i8>
  %nothing, %kept = unpack %late : tuple<tuple<none, none>, i8>
  %done:2 = unpack %nothing : tuple<none, none>
  return %turned, %kept, %done#1 : tuple<i8, tuple<i1, i4>>, i8, none
}
