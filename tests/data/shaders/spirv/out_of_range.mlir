// RUN: sim
spirv.func @top() -> i32 "None" {
  %nine = spirv.Constant 9 : i32
  %v = spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
  %p = spirv.AccessChain %v[%nine] : !spirv.ptr<!spirv.array<4 x i32>, Function>, i32
  %x = spirv.Load "Function" %p : i32  // error: out of range
  spirv.ReturnValue %x : i32
}
