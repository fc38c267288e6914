// RUN: opt
func.func @f(%a: f80) { // error: the type `f80` is not supported
  return
}
// -----
func.func @f(%m: memref<4xf8E4M3FN>) { // error: the type `f8E4M3FN` is not supported
  return
}
// -----
// FAILS: the floating-point types are `f16`, `bf16`, `f32` and `f64`
handshake.func @f(%a: tuple<i1, tf32>) {
  return
}
// -----
func.func @f() {
  %one = arith.constant 1 : f32 // error: a float is not written as a decimal integer
  return
}
// -----
memref.global @table : memref<2xf32> = dense<[1.0, 2]> // error: a float is not written as a decimal integer
// -----
func.func @f() {
  %wide = arith.constant 0x12345 : f16 // error: is no value of type `f16`
  return
}
// -----
func.func @f() {
  %half = arith.constant 0.5 : i32 // error: is not an integer
  return
}
// -----
func.func @f(%a: i32) {
  %b = arith.addf %a, %a : i32 // error: `arith.addf` needs a float, not `i32`
  return
}
// -----
func.func @f(%a: f32) {
  %b = arith.addi %a, %a : f32 // error: `arith.addi` needs integers
  return
}
// -----
func.func @f(%a: f32) {
  %b = math.fma %a, %a : f32 // error: needs 3 operands, but has 2
  return
}
// -----
func.func @f(%a: f32) {
  %b = arith.extf %a : f32 to f16 // error: cannot cast `f32` to `f16`
  return
}
// -----
func.func @f(%a: f32) {
  %b = arith.bitcast %a : f32 to i16 // error: cannot cast `f32` to `i16`
  return
}
// -----
func.func @f(%a: f32) {
  %b, %c = math.sincos %a : f32 // error: `math.sincos` is not a supported operation
  return
}
