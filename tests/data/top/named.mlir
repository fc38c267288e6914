// RUN: build --top inner
handshake.func @inner(%a: i8) -> i8 { return %a : i8 }
handshake.func @top(%a: i8) -> i8 {
  %b = instance @inner(%a) : (i8) -> i8
  return %b : i8
}
// CHECK: module inner (
// CHECK-NOT: module top
// -----
handshake.func @top(%a: i8) -> i8 { return %a : i8 }
// FAILS: no function with a body is named `inner`
// FAILS: --top: `top`
