// RUN: opt --passes canonicalize
// Constants fold with the rounding of their own type, and give the one NaN.
// CHECK: arith.constant 2048.0 : f16
// CHECK: arith.constant 0x7e00 : f16
// CHECK-NOT: arith.addf
handshake.func @constants() -> (f16, f16) {
  %big = arith.constant 2048.0 : f16
  %one = arith.constant 1.0 : f16
  %infinity = arith.constant 0x7c00 : f16
  %sum = arith.addf %big, %one : f16
  %nan = arith.subf %infinity, %infinity : f16
  return %sum, %nan : f16, f16
}
// -----
// None of the integer identities holds for -0, an infinity or a NaN with a payload.
// CHECK: arith.addf
// CHECK: arith.mulf
// CHECK: arith.subf
// CHECK: arith.cmpf oeq
handshake.func @identities(%x: f32) -> (f32, f32, f32, i1) {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %x, %zero : f32
  %product = arith.mulf %x, %zero : f32
  %difference = arith.subf %x, %x : f32
  %equal = arith.cmpf oeq, %x, %x : f32
  return %sum, %product, %difference, %equal : f32, f32, f32, i1
}
// -----
// A select of two conversions is one conversion. A sum of two is not: it would round elsewhere.
// CHECK-COUNT-3: arith.extf
handshake.func @homomorphisms(%c: i1, %a: f16, %b: f16, %d: f16, %e: f16) -> (f32, f32) {
  %wa = arith.extf %a : f16 to f32
  %wb = arith.extf %b : f16 to f32
  %wd = arith.extf %d : f16 to f32
  %we = arith.extf %e : f16 to f32
  %chosen = arith.select %c, %wa, %wb : f32
  %sum = arith.addf %wd, %we : f32
  return %chosen, %sum : f32, f32
}
