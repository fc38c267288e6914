// RUN: opt
spirv.func @top(%x: i32, %w: i64) "None" {
  %y = "spirv.IAdd"(%x, %w) : (i32, i64) -> i32  // error: cannot have the type `(i32, i64) -> i32`
  spirv.Return
}
// -----
spirv.func @top(%v: vector<2xi32>) "None" {
  %y = spirv.CompositeExtract %v[2 : i32] : vector<2xi32>  // error: finds no part
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = spirv.Constant 300 : i8  // error: does not fit in 8 bits
  spirv.Return
}
// -----
spirv.func @top() -> i32 "None" {
  spirv.Return  // error: differ from the function's results
}
// -----
spirv.func @top(%p: !spirv.ptr<i32, Input>, %x: i32) "None" {
  spirv.Store "Input" %p, %x : i32  // error: which is read-only
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %p = spirv.mlir.addressof @missing : !spirv.ptr<i32, Function>  // error: which is no SPIR-V global variable
  spirv.Return
}
// -----
spirv.func @top(%c: i1) -> i32 "None" {
  spirv.BranchConditional %c, ^a, ^b
^a:
  %x = spirv.Constant 1 : i32
  spirv.Branch ^b
^b:
  spirv.ReturnValue %x : i32  // error: not defined on every path
}
// -----
spirv.func @top(%c: i1) "None" {
  spirv.Branch ^a(%c : i1)  // error: differ from its target's arguments
^a(%x: i32):
  spirv.Return
}
// -----
spirv.func @top(%x: i32) "None" {
  spirv.Switch %x : i32, [default: ^a, -1: ^a, 4294967295: ^a]  // error: has the case -1 twice
^a:
  spirv.Return
}
// -----
spirv.func @top() "None" {
  spirv.mlir.merge  // error: belongs only in the last block
}
// -----
spirv.func @top() "None" {
  spirv.mlir.selection {  // error: needs `spirv.mlir.merge` in its last block
    spirv.Return
  }
  spirv.Return
}
// -----
spirv.func @top(%c: i1) "None" {
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    spirv.BranchConditional %c, ^header, ^continue  // error: as only its continue block may
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// -----
spirv.func @top() "None" {
  %y = "spirv.Constant"() {value = 1 : i8} : () -> i32  // error: cannot have the type
  spirv.Return
}
// -----
"spirv.ExecutionMode"() ({  // error: takes no region
  spirv.Return
}) : () -> ()
// -----
spirv.func @top(%v: vector<1xi4>) "None" {
  %y = "spirv.SDot"(%v, %v) : (vector<1xi4>, vector<1xi4>) -> i32  // error: cannot have the type
  spirv.Return
}
// -----
spirv.func @top(%v: vector<2xf32>) "None" {
  %y = "spirv.UDot"(%v, %v) : (vector<2xf32>, vector<2xf32>) -> i32  // error: cannot have the type
  spirv.Return
}
