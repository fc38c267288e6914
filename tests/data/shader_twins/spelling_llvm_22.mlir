!buffer = !spirv.ptr<!spirv.struct<(i32 [0], !spirv.array<4 x vector<2xi32>, stride=8> [8])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.SpecConstant @bias = 5 : i32
  spirv.GlobalVariable @b bind(0, 1) : !buffer
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %any = spirv.Undef : i32
    %bias = spirv.mlir.referenceof @bias : i32
    %b = spirv.mlir.addressof @b : !buffer
    %size = spirv.GL.SAbs %bias : i32
    %pair = spirv.CompositeConstruct %size, %any : (i32, i32) -> vector<2xi32>
    %at = spirv.AccessChain %b[%one, %any] : !buffer, i32, i32 -> !spirv.ptr<vector<2xi32>, StorageBuffer>
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %more = spirv.IEqual %one, %size : i32
      spirv.BranchConditional %more, ^continue, ^merge
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Store "StorageBuffer" %at, %pair : vector<2xi32>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
