// RUN: opt --passes expand-floats,pipeline-floats

// A product with a power of two only changes the exponent.
// CHECK-NOT: mulf
// CHECK-NOT: muli
func.func @halve(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %half = arith.divf %x, %two : f32
  return %half : f32
}

// -----

// CHECK-NOT: loop
// CHECK-NOT: sqrt
func.func @pipeline(%x: f16) -> f16 {
  %root = math.sqrt %x : f16
  return %root : f16
}
