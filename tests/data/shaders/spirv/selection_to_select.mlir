// RUN: opt --passes selection-to-select
// The arms follow the branch's order, not the text's.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y ["Aligned", 4] : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x ["Aligned", 4] : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK: %0 = spirv.Select %c, %x, %y : i1, i32
// CHECK: spirv.Store "Function" %p, %0 ["Aligned", 4] : i32
// CHECK-NOT: spirv.Store
// -----
// Vectors, in spite of hints.
spirv.func @top(%c: i1, %x: vector<3xi32>, %y: vector<3xi32>) "None" {
  %p = spirv.Variable : !spirv.ptr<vector<3xi32>, Function>
  %q = spirv.Variable : !spirv.ptr<vector<3xi32>, Function>
  spirv.mlir.selection control(DontFlatten) {
    spirv.BranchConditional %c [3, 1], ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : vector<3xi32>
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : vector<3xi32>
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: selection
// CHECK: spirv.Select %c, %x, %y : i1, vector<3xi32>
// -----
// Different pointers.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %q, %y : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// A longer arm.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : i32
    spirv.Store "Function" %q, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// An arm that branches into the other.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : i32
    spirv.Branch ^a
  ^a:
    spirv.Store "Function" %p, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// An arm that returns.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : i32
    spirv.Return
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// Different attributes.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y ["Aligned", 8] : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x ["Aligned", 4] : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// Neither a scalar nor a vector.
spirv.func @top(%c: i1, %x: !spirv.array<2 x i32>, %y: !spirv.array<2 x i32>) "None" {
  %p = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
  %q = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : !spirv.array<2 x i32>
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : !spirv.array<2 x i32>
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
// -----
// A header that computes.
spirv.func @top(%c: i1, %x: i32, %y: i32) "None" {
  %p = spirv.Variable : !spirv.ptr<i32, Function>
  %q = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.mlir.selection {
    %d = spirv.LogicalNot %c : i1
    spirv.BranchConditional %d, ^a, ^b
  ^b:
    spirv.Store "Function" %p, %y : i32
    spirv.Branch ^merge
  ^a:
    spirv.Store "Function" %p, %x : i32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// CHECK-NOT: spirv.Select
// CHECK: spirv.mlir.selection
