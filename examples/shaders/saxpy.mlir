// saxpy.comp, through glslangValidator and mlir-translate-22.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @gl_GlobalInvocationID built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @parameters bind(0, 0) : !spirv.ptr<!spirv.struct<Parameters, (si32 [0], i32 [4]), Block>, Uniform>
  spirv.GlobalVariable @y bind(0, 2) : !spirv.ptr<!spirv.struct<Y, (!spirv.array<16 x si32, stride=4> [0]), Block>, StorageBuffer>
  spirv.GlobalVariable @x bind(0, 1) : !spirv.ptr<!spirv.struct<X, (!spirv.array<16 x si32, stride=4> [0, NonWritable]), Block>, StorageBuffer>
  spirv.func @main() "None" {
    %0 = spirv.Variable : !spirv.ptr<i32, Function>
    %gl_GlobalInvocationID_addr = spirv.mlir.addressof @gl_GlobalInvocationID : !spirv.ptr<vector<3xi32>, Input>
    %cst0_i32 = spirv.Constant 0 : i32
    %1 = spirv.AccessChain %gl_GlobalInvocationID_addr[%cst0_i32] : !spirv.ptr<vector<3xi32>, Input>, i32 -> !spirv.ptr<i32, Input>
    %2 = spirv.Load "Input" %1 : i32
    spirv.Store "Function" %0, %2 : i32
    %3 = spirv.Load "Function" %0 : i32
    %parameters_addr = spirv.mlir.addressof @parameters : !spirv.ptr<!spirv.struct<Parameters, (si32 [0], i32 [4]), Block>, Uniform>
    %cst1_si32 = spirv.Constant 1 : si32
    %4 = spirv.AccessChain %parameters_addr[%cst1_si32] : !spirv.ptr<!spirv.struct<Parameters, (si32 [0], i32 [4]), Block>, Uniform>, si32 -> !spirv.ptr<i32, Uniform>
    %5 = spirv.Load "Uniform" %4 : i32
    %6 = spirv.UGreaterThanEqual %3, %5 : i32
    spirv.Branch ^bb1
  ^bb1:  // pred: ^bb0
    spirv.mlir.selection {
      spirv.BranchConditional %6, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      spirv.Return
    ^bb2:  // pred: ^bb0
      spirv.mlir.merge
    }
    %7 = spirv.Load "Function" %0 : i32
    %parameters_addr_0 = spirv.mlir.addressof @parameters : !spirv.ptr<!spirv.struct<Parameters, (si32 [0], i32 [4]), Block>, Uniform>
    %cst0_si32 = spirv.Constant 0 : si32
    %8 = spirv.AccessChain %parameters_addr_0[%cst0_si32] : !spirv.ptr<!spirv.struct<Parameters, (si32 [0], i32 [4]), Block>, Uniform>, si32 -> !spirv.ptr<si32, Uniform>
    %9 = spirv.Load "Uniform" %8 : si32
    %10 = spirv.Load "Function" %0 : i32
    %x_addr = spirv.mlir.addressof @x : !spirv.ptr<!spirv.struct<X, (!spirv.array<16 x si32, stride=4> [0, NonWritable]), Block>, StorageBuffer>
    %cst0_si32_1 = spirv.Constant 0 : si32
    %11 = spirv.AccessChain %x_addr[%cst0_si32_1, %10] : !spirv.ptr<!spirv.struct<X, (!spirv.array<16 x si32, stride=4> [0, NonWritable]), Block>, StorageBuffer>, si32, i32 -> !spirv.ptr<si32, StorageBuffer>
    %12 = spirv.Load "StorageBuffer" %11 : si32
    %13 = spirv.IMul %9, %12 : si32
    %y_addr = spirv.mlir.addressof @y : !spirv.ptr<!spirv.struct<Y, (!spirv.array<16 x si32, stride=4> [0]), Block>, StorageBuffer>
    %cst0_si32_2 = spirv.Constant 0 : si32
    %14 = spirv.AccessChain %y_addr[%cst0_si32_2, %7] : !spirv.ptr<!spirv.struct<Y, (!spirv.array<16 x si32, stride=4> [0]), Block>, StorageBuffer>, si32, i32 -> !spirv.ptr<si32, StorageBuffer>
    %15 = spirv.Load "StorageBuffer" %14 : si32
    %16 = spirv.IAdd %15, %13 : si32
    %y_addr_3 = spirv.mlir.addressof @y : !spirv.ptr<!spirv.struct<Y, (!spirv.array<16 x si32, stride=4> [0]), Block>, StorageBuffer>
    %cst0_si32_4 = spirv.Constant 0 : si32
    %17 = spirv.AccessChain %y_addr_3[%cst0_si32_4, %7] : !spirv.ptr<!spirv.struct<Y, (!spirv.array<16 x si32, stride=4> [0]), Block>, StorageBuffer>, si32, i32 -> !spirv.ptr<si32, StorageBuffer>
    spirv.Store "StorageBuffer" %17, %16 : si32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @gl_GlobalInvocationID
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
