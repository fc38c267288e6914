// RUN: sim
spirv.func @top() -> i32 "None" {
  %nine = spirv.Constant 9 : i32
  %v = spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
  %p = spirv.AccessChain %v[%nine] : !spirv.ptr<!spirv.array<4 x i32>, Function>, i32
  %x = spirv.Load "Function" %p : i32  // error: out of range
  spirv.ReturnValue %x : i32
}
// -----
// The word after the array exists, but is another member.
!buffer = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>, i32)>, StorageBuffer>
spirv.func @top(%b: !buffer) -> i32 "None" {
  %one = spirv.Constant 1 : i32
  %four = spirv.Constant 4 : i32
  %p = spirv.AccessChain %b[%one, %four] : !buffer, i32, i32
  %x = spirv.Load "StorageBuffer" %p : i32  // error: out of range
  spirv.ReturnValue %x : i32
}
