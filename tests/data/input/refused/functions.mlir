// RUN: opt
handshake.func @f()
handshake.func @f() // error: `@f` is defined twice
// -----
handshake.func @f(%a: i8) attributes {argNames = ["a", "b"]} // error: needs 1 name in `argNames`
// -----
handshake.func @open(%a: i8) { // error: does not end in `return`
  sink %a : i8
}
handshake.func @few(%a: i8) -> (i8, i8) {
  return %a : i8 // error: needs 2 operands, but has 1
}
handshake.func @wrong(%a: i8) -> i9 {
  return %a : i8 // error: needs `i9` as operand 0, but has `i8`
}
// -----
handshake.func @ping(%a: i8) {
  instance @pong(%a) : (i8) -> () // error: recursive
  return
}
handshake.func @pong(%a: i8) {
  instance @ping(%a) : (i8) -> ()
  instance @nobody() : () -> () // error: `@nobody`, which is not defined
  %x = instance @ping(%a) : (i8) -> i8 // error: of `@ping` needs 0 results, but has 1
  return
}
