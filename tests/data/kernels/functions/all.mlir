// The functions that have no unit of their own. The vector file has what Python's `math` gives in `f64`.
func.func @top(%x: f32) -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %left = arith.constant -1.5 : f32
  %tan = math.tan %x : f32
  %atan = math.atan %x : f32
  %atan2 = math.atan2 %x, %left : f32
  %asin = math.asin %x : f32
  %acos = math.acos %x : f32
  %sinh = math.sinh %x : f32
  %cosh = math.cosh %x : f32
  %asinh = math.asinh %x : f32
  %acosh = math.acosh %x : f32
  %atanh = math.atanh %x : f32
  %log1p = math.log1p %x : f32
  %log10 = math.log10 %x : f32
  %expm1 = math.expm1 %x : f32
  %cbrt = math.cbrt %x : f32
  %erf = math.erf %x : f32
  %erfc = math.erfc %x : f32
  return %tan, %atan, %atan2, %asin, %acos, %sinh, %cosh, %asinh, %acosh, %atanh, %log1p, %log10, %expm1, %cbrt, %erf, %erfc
    : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}
