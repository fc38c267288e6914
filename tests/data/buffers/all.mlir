// RUN: opt --passes insert-buffers,insert-buffers --buffers all
// Two arguments, two copies of one, a product and a sum.
// CHECK-COUNT-6: buffer [1] seq
handshake.func @top(%a: i8, %b: i8, ...) -> (i8) {
  %p = arith.muli %a, %b : i8
  %s = arith.addi %p, %a : i8
  return %s : i8
}
