!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<256 x i32, stride=4> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @b bind(0, 0) : !buffer
  spirv.func @top(%n: i32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %b = spirv.mlir.addressof @b : !buffer
    %sum = spirv.Variable : !spirv.ptr<i32, Function>
    spirv.mlir.loop {
      spirv.Branch ^header(%zero : i32)
    ^header(%i: i32):
      %more = spirv.SLessThan %i, %n : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %at = spirv.AccessChain %b[%zero, %i] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      %word = spirv.Load "StorageBuffer" %at : i32
      %old = spirv.Load "Function" %sum : i32
      %new = spirv.IAdd %old, %word : i32
      spirv.Store "Function" %sum, %new : i32
      spirv.Branch ^continue
    ^continue:
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    %total = spirv.Load "Function" %sum : i32
    spirv.ReturnValue %total : i32
  }
}
