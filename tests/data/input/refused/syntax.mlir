// RUN: opt
handshake.func @f(%a: i8) -> i8 {
  %b = arith.addi %a, %missing : i8 // error: `%missing` is not defined
  %c = br %a : i9 // error: `%a` has type `i8`, but is used as `i9`
  %d = br %later : i4 // error: `%later` has type `i8`, but is used as `i4`
  %later = br %a : i8
  %b = br %a : i8 // error: `%b` is defined twice
  return %a#1 : i8 // error: `%a#1` is not defined
}
// -----
handshake.func @f(%a: i8) {
  %b:3 = fork [2] %a : i8 // error: has 2 results, but the line gives 3 names
}
// -----
handshake.func @f(%a: i8) {
  %b = arith.addi %a %a : i8 // error: expected `,`, found `%a`
}
// -----
handshake.func @f(%a: i8) { // error: this `{` is never closed
  return
// -----
handshake.func @f(%a: !word) // error: the alias `!word` is not defined
// -----
handshake.func @f(%a: !hw.struct<x: i1, x: i2>) // error: two fields named `x`
// -----
handshake.func @f() attributes {note = "open} // error: this string is never closed
// -----
handshake.func @f() attributes {x = 1, x = 2} // error: the attribute `x` is given twice
// -----
handshake.func @f() attributes {x = dense<[[1], [2, 3]]> : tensor<3xi8>} // error: differ in length
// -----
handshake.func @f() attributes {x = dense<[1, 2]> : tensor<3xi8>} // error: do not fill
// -----
handshake.func @f() attributes {x = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<3x2xi8>} // error: do not fill
// -----
func.func @f() {
  cf.br ^nowhere // error: `^nowhere` is not defined
}
// -----
handshake.func @f(%a: i8) {
  %b = frobnicate %a : i8 // error: `handshake.frobnicate` is not a supported operation
}
