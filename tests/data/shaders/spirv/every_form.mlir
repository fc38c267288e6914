// RUN: sim --runs 3
// Each form of op. The results for each of the three calls are in the vector file.
!pair = vector<2xi32>
!grid = !spirv.array<2 x !spirv.array<2 x i32>>
!out = !spirv.ptr<!spirv.struct<Out, (!spirv.rtarray<i32, stride=4> [0, NonReadable]), Block>, StorageBuffer>
spirv.module @forms Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @three spec_id(0) = 3 : i32
  spirv.SpecConstant @yes = true
  spirv.SpecConstantComposite @threes (@three, @three) : !pair
  spirv.GlobalVariable @count initializer(@three) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @unread built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @out bind(0, 1) {shakedown.words = 24} : !out

  // Writes the next word of this invocation's eight.
  spirv.func @put(%value: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %three = spirv.mlir.referenceof @three : i32
    %count = spirv.mlir.addressof @count : !spirv.ptr<i32, Private>
    %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %out = spirv.mlir.addressof @out : !out
    %old = spirv.Load "Private" %count ["Volatile|Aligned", 4] : i32
    %new = spirv.IAdd %old, %one {no_signed_wrap} : i32
    spirv.Store "Private" %count, %new ["Aligned", 4] : i32
    %row = spirv.Load "Input" %id : i32
    %start = spirv.ShiftLeftLogical %row, %three : i32, i32
    %column = spirv.ISub %old, %three : i32
    %index = spirv.IAdd %start, %column : i32
    %words = spirv.AccessChain %out[%zero] : !out, i32 -> !spirv.ptr<!spirv.rtarray<i32, stride=4>, StorageBuffer>
    %word = spirv.AccessChain %words[%index] : !spirv.ptr<!spirv.rtarray<i32, stride=4>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %word, %value : i32
    spirv.Return
  }

  // 0 gives the first lane, 1 gives the second, and anything else 99.
  spirv.func @choose(%key: i32, %lanes: !pair) -> i32 "Inline|Pure" {
    %yes = spirv.mlir.referenceof @yes : i1
    %first = spirv.CompositeExtract %lanes[0 : i32] : !pair
    %chosen = spirv.mlir.selection control(DontFlatten) -> i32 {
      spirv.Switch %key : i32, [default: ^other, 0: ^merge(%first : i32), 1: ^second]
    ^second:
      %second = spirv.VectorExtractDynamic %lanes[%key] : !pair, i32
      spirv.BranchConditional %yes [3, 1], ^merge(%second : i32), ^never
    ^never:
      spirv.Unreachable
    ^other:
      %other = spirv.Constant 99 : i32
      spirv.ReturnValue %other : i32
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    spirv.mlir.loop control(Unroll) {
    }
    spirv.ReturnValue %chosen : i32
  }

  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %unread = spirv.mlir.addressof @unread : !spirv.ptr<vector<3xi32>, Input>
    %address = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
    %id = spirv.Load "Input" %address : i32
    %odd = spirv.BitwiseAnd %id, %one : i32

    %pair = spirv.Constant dense<[10, -20]> : !pair
    %a = spirv.FunctionCall @choose(%id, %pair) : (i32, !pair) -> i32
    spirv.FunctionCall @put(%a) : (i32) -> ()

    %values = spirv.Constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> : !grid
    %grid = spirv.Variable init(%values) : !spirv.ptr<!grid, Function>
    %copy = spirv.Variable : !spirv.ptr<!grid, Function>
    %cell = spirv.AccessChain %copy[%odd, %one] : !spirv.ptr<!grid, Function>, i32, i32 -> !spirv.ptr<i32, Function>
    %cleared = spirv.Load "Function" %cell : i32
    spirv.CopyMemory "Function" %copy, "Function" %grid ["Aligned", 4], ["Volatile"] : !grid
    %copied = spirv.Load "Function" %cell : i32
    %b = spirv.IAdd %cleared, %copied : i32
    spirv.FunctionCall @put(%b) : (i32) -> ()

    %threes = spirv.mlir.referenceof @threes : !pair
    %changed = spirv.VectorInsertDynamic %id, %threes[%odd] : !pair, i32
    %mixed = spirv.VectorShuffle [3 : i32, 0xffffffff : i32, 0 : i32] %changed, %pair : !pair, !pair -> vector<3xi32>
    %four = spirv.CompositeConstruct %mixed, %id : (vector<3xi32>, i32) -> vector<4xi32>
    %bytes = spirv.SConvert %four : vector<4xi32> to vector<4xi8>
    %c = spirv.Bitcast %bytes : vector<4xi8> to i32
    spirv.FunctionCall @put(%c) : (i32) -> ()
    %d = spirv.SDot %bytes, %bytes : vector<4xi8> -> i32
    spirv.FunctionCall @put(%d) : (i32) -> ()
    %e = spirv.UDot %c, %c, <PackedVectorFormat4x8Bit> : i32 -> i32
    spirv.FunctionCall @put(%e) : (i32) -> ()

    %rows = spirv.Constant [dense<7> : !pair, dense<[8, 9]> : !pair] : !spirv.array<2 x !pair>
    %record = spirv.CompositeConstruct %id, %rows : (i32, !spirv.array<2 x !pair>) -> !spirv.struct<(i32, !spirv.array<2 x !pair>)>
    %updated = spirv.CompositeInsert %id, %record[1 : i32, 1 : i32, 0 : i32] : i32 into !spirv.struct<(i32, !spirv.array<2 x !pair>)>
    %row = spirv.CompositeExtract %updated[1 : i32, 1 : i32] : !spirv.struct<(i32, !spirv.array<2 x !pair>)>
    %flags = spirv.Constant dense<[true, false]> : vector<2xi1>
    %picked = spirv.Select %flags, %row, %pair : vector<2xi1>, !pair
    %halves = spirv.UConvert %picked : !pair to vector<2xi16>
    %f = spirv.Bitcast %halves : vector<2xi16> to i32
    spirv.FunctionCall @put(%f) : (i32) -> ()

    %far = spirv.Constant 0x100000000 : i64
    %g = spirv.ShiftRightArithmetic %f, %far : i32, i64
    spirv.FunctionCall @put(%g) : (i32) -> ()

    %three = spirv.mlir.referenceof @three : i32
    %h = spirv.SpecConstantOperation wraps "spirv.IMul"(%three, %three) : (i32, i32) -> i32
    spirv.FunctionCall @put(%h) : (i32) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id, @unread
  spirv.ExecutionMode @main "LocalSize", 3, 1, 1
}
