// for (int i = 0; i < b.n; i++) b.a[i] += 1;
!buffer = !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<i32, stride=4> [4])>, StorageBuffer>
spirv.GlobalVariable @b bind(0, 0) : !buffer
spirv.func @top() "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %b = spirv.mlir.addressof @b : !buffer
  spirv.Branch ^header(%zero : i32)
^header(%i: i32):
  %count = spirv.AccessChain %b[%zero] : !buffer, i32
  %n = spirv.Load "StorageBuffer" %count : i32
  %more = spirv.SLessThan %i, %n : i32
  spirv.BranchConditional %more, ^body, ^end
^body:
  %element = spirv.AccessChain %b[%one, %i] : !buffer, i32, i32
  %old = spirv.Load "StorageBuffer" %element : i32
  %new = spirv.IAdd %old, %one : i32
  spirv.Store "StorageBuffer" %element, %new : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^header(%next : i32)
^end:
  spirv.Return
}
