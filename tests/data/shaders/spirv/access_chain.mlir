// RUN: opt
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %i[%one] : i32, i32 -> !spirv.ptr<i32, Function>  // error: needs a pointer as its base, not `i32`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[] : !s -> !s  // error: needs at least one index
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i] : !s, i32 -> !spirv.ptr<i32, Function>  // error: lists 1 index type, and needs one for each index
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %k = spirv.Undef : vector<2xi32>
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %k] : !s, i32, vector<2xi32> -> !spirv.ptr<i32, Function>  // error: takes only integer indices, not `vector<2xi32>`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %k = spirv.Constant true
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %k] : !s, i32, i1 -> !spirv.ptr<i32, Function>  // error: takes only integer indices, not `i1`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %k = spirv.Undef : index
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %k] : !s, i32, index -> !spirv.ptr<i32, Function>  // error: takes only integer indices, not `index`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%i] : !s, i32 -> !spirv.ptr<i32, Function>  // error: needs a `spirv.Constant` to index a struct
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %k = spirv.Constant 2 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%k] : !s, i32 -> !spirv.ptr<i32, Function>  // error: index 2, which is out of range for a struct of 2 members
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %k = spirv.Constant -1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%k] : !s, i32 -> !spirv.ptr<i32, Function>  // error: index -1, which is out of range
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i, %i] : !s, i32, i32, i32 -> !spirv.ptr<i32, Function>  // error: cannot step into the scalar `i32`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i] : !s, i32, i32 -> !spirv.ptr<i16, Function>  // error: reaches `i32`, but its result type points to `i16`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i] : !s, i32, i32 -> !spirv.ptr<i32, Private>  // error: must keep the storage class `Function`, but gives `Private`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i] : !s, i32, i32 -> i32  // error: must give a pointer, not `i32`
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
// The older spellings have the same rules.
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%i] : !s, i32  // error: needs a `spirv.Constant` to index a struct
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%one, %i, %i] : !s  // error: cannot step into the scalar
  spirv.Return
}
// -----
!s = !spirv.ptr<!spirv.struct<(i32, !spirv.array<4 x i32>)>, Function>
// An index of an array is not checked here, even a constant one.
spirv.func @top(%i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %wide = spirv.Constant 1 : i64
  %nine = spirv.Constant 9 : i32
  %v = spirv.Variable : !s
  %p = spirv.AccessChain %v[%wide, %nine] : !s, i64, i32
  spirv.Return
}
// CHECK: -> !spirv.ptr<i32, Function>
