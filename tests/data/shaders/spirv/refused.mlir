// RUN: opt
spirv.func @top(%x: f32) "None" {
  %y = spirv.IAdd %x, %x : f32  // error: cannot have the type `(f32, f32) -> f32`
  spirv.Return
}
// -----
spirv.func @top(%x: f32) "None" {
  %y = spirv.GL.Frexp %x : f32  // error: `spirv.GL.Frexp` is not a supported operation
  spirv.Return
}
// -----
spirv.func @top(%x: i32) "None" {
  %y = "spirv.ConvertFToS"(%x) : (i32) -> f32  // error: cannot have the type `(i32) -> f32`
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Constant 1.0 : f80  // error: the floating-point types are `f16`, `bf16`, `f32` and `f64`
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Variable : !spirv.ptr<vector<2xf128>, Function>  // error: uses `f128`
  spirv.Return
}
// -----
spirv.func @top(%p: f32) "None" {
  %y = "spirv.Transpose"(%p) : (f32) -> i32  // error: cannot have the type `(f32) -> i32`
  spirv.Return
}
// -----
spirv.func @top(%p: !spirv.ptr<i32, Uniform>, %x: i32) "None" {
  %y = spirv.AtomicIAdd <Device> <None> %p, %x : !spirv.ptr<i32, Uniform>  // error: `spirv.AtomicIAdd` is an atomic operation
  spirv.Return
}
// -----
spirv.func @top() "None" {
  spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>  // error: `spirv.ControlBarrier` is a barrier
  spirv.Return
}
// -----
spirv.func @top(%x: i32) "None" {
  %y = spirv.ImageQuerySize %x : i32 -> i32  // error: `spirv.ImageQuerySize` is a texture operation
  spirv.Return
}
// -----
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @t : !spirv.ptr<!spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32ui>, UniformConstant>  // error: textures are not supported
}
// -----
spirv.module Logical GLSL450 {
  spirv.func @top() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @top  // error: only compute shaders are supported
}
// -----
spirv.func @top() "None" {
  spirv.FunctionCall @top() : () -> ()  // error: is recursion
  spirv.Return
}
// -----
spirv.func @outside() "None"
spirv.func @top() "None" {
  spirv.FunctionCall @outside() : () -> ()  // error: has no body
  spirv.Return
}
// -----
spirv.func @top(%c: i1, %p: !spirv.ptr<i32, Function>) "None" {
  %r = spirv.Select %c, %p, %p : i1, !spirv.ptr<i32, Function>  // error: pointers chosen at run time
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Undef : !spirv.array<70000 x i32>  // error: more than 65536 scalars
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Variable : !spirv.ptr<!spirv.array<4000000000 x i32>, Function>  // error: a memory inside the design has at most
  spirv.Return
}
// -----
spirv.func @top(%p: !spirv.ptr<!spirv.struct<(i32 [2])>, Uniform>) "None" {  // error: has the offset 2, which is no multiple of 4
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Variable : !spirv.ptr<vector<4000000000xi32>, Function>  // error: at most 16 lanes
  spirv.Return
}
// -----
!blocks = !spirv.ptr<!spirv.rtarray<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @b bind(0, 0) : !blocks // error: is an array of open length, of buffers of open size
  spirv.func @main() "None" {
    %b = spirv.mlir.addressof @b : !blocks
    %0 = spirv.Constant 0 : i32
    %p = spirv.AccessChain %b[%0, %0, %0] : !blocks, i32, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %p, %0 : i32
    spirv.Return
  }
}
