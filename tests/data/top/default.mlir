// RUN: build
// The only function that nothing calls wins, even over one named `top`.
handshake.func @top(%a: i8) -> i8 { return %a : i8 }
handshake.func @outer(%a: i8) -> i8 {
  %b = instance @top(%a) : (i8) -> i8
  return %b : i8
}
// CHECK: module outer (
// -----
// What the top does not reach is not built.
handshake.func @spare(%a: i8) -> i8 { return %a : i8 }
handshake.func @main(%a: i8) -> i8 { return %a : i8 }
handshake.func @top(%a: i8) -> i8 { return %a : i8 }
// CHECK-NOT: spare
// CHECK: module top (
// CHECK-NOT: spare
// -----
handshake.func @spare(%a: i8) -> i8 { return %a : i8 }
handshake.func @main(%a: i8) -> i8 { return %a : i8 }
// CHECK: module main (
// -----
// An outside module is no candidate.
handshake.func private @outside(i8) -> i8
handshake.func @only(%a: i8) -> i8 { return %a : i8 }
// CHECK: module only (
// -----
func.func @inner(%a: i8) -> i8 { return %a : i8 }
func.func @outer(%a: i8) -> i8 {
  %b = call @inner(%a) : (i8) -> i8
  return %b : i8
}
// CHECK: module outer (
// -----
handshake.func @one(%a: i8) -> i8 { return %a : i8 }  // error: --top: `one`, `two`
handshake.func @two(%a: i8) -> i8 { return %a : i8 }
// -----
// FAILS: no function with a body
