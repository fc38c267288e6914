// RUN: opt --passes prepare-kernels
// CHECK: memref<32xf32> = dense<[0.1, -0.0, 0x7f800000, 1.0e-7,
memref.global constant @table : memref<8x4xf32> = dense<[
  [0.1, -0.0, 0x7f800000, 1.0e-07], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0],
  [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]]>
func.func @top(%i: index, %j: index) -> f32 {
  %table = memref.get_global @table : memref<8x4xf32>
  %entry = memref.load %table[%i, %j] : memref<8x4xf32>
  return %entry : f32
}
// -----
// Two bytes are one `f16` for every element.
// CHECK: memref<32xf16> = dense<[1.5, 1.5,
memref.global @splat : memref<32xf16> = dense<"0x003E">
func.func @top(%i: index) -> f16 {
  %splat = memref.get_global @splat : memref<32xf16>
  %entry = memref.load %splat[%i] : memref<32xf16>
  return %entry : f16
}
// -----
// The generic form, with a flag that is kept and others that are dropped.
// CHECK: fastmath<reassoc> : f32
// CHECK: toward_zero : f32 to bf16
func.func @top(%a: f32) -> bf16 {
  %sum = "arith.addf"(%a, %a) <{fastmath = #arith.fastmath<fast>}> : (f32, f32) -> f32
  %product = arith.mulf %sum, %a fastmath<nnan, contract> : f32
  %short = "arith.truncf"(%product) <{roundingmode = 3 : i32}> : (f32) -> bf16
  return %short : bf16
}
