!buffer = !spv.ptr<!spv.struct<i32 [0], !spv.array<4xvector<2xi32> [8]> [8]>, StorageBuffer>
spv.module "Logical" "GLSL450" {
  spv.specConstant @bias = 5 : i32
  spv.globalVariable @b bind(0, 1) : !buffer
  spv.func @main() {
    %one = spv.constant 1 : i32
    %any = spv.undef : i32
    %bias = spv._reference_of @bias : i32
    %b = spv._address_of @b : !buffer
    %size = spv.GLSL.SAbs %bias : i32
    %pair = spv.CompositeConstruct %size, %any : vector<2xi32>
    %at = spv.AccessChain %b[%one, %any] : !buffer
    spv.loop {
      spv.Branch ^header
    ^header:
      %more = spv.IEqual %one, %size : i32
      spv.BranchConditional %more, ^continue, ^merge
    ^continue:
      spv.Branch ^header
    ^merge:
      spv._merge
    }
    spv.Store "StorageBuffer" %at, %pair : vector<2xi32>
    spv.Return
  }
  spv.EntryPoint "GLCompute" @main
  spv.ExecutionMode @main "LocalSize", 1, 1, 1
  spv._module_end
}
