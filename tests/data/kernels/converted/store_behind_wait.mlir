module {
  handshake.func @top(%arg0: i32, %arg1: memref<8xi32>, %arg2: memref<8xi32>, %arg3: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3"], resNames = ["out0"]} {
    %0 = extmemory[ld = 0, st = 1] (%arg2 : memref<8xi32>) (%dataResult_27, %addressResult_28) {id = 1 : i32} : (i32, index) -> none
    %1:3 = extmemory[ld = 1, st = 1] (%arg1 : memref<8xi32>) (%dataResult_22, %addressResult, %addressResults) {id = 0 : i32} : (i32, index, index) -> (i32, none, none)
    %2 = merge %arg0 : i32
    %3 = merge %arg3 : none
    %4 = constant %3 {value = 0 : index} : index
    %5 = constant %3 {value = 8 : index} : index
    %6 = constant %3 {value = 1 : index} : index
    %7 = br %2 : i32
    %8 = br %3 : none
    %9 = br %4 : index
    %10 = br %5 : index
    %11 = br %6 : index
    %result, %index = control_merge %8 : none, index
    %12 = buffer [1] seq %22 {initValues = [0]} : i1
    %13 = mux %12 [%result, %60] : i1, none
    %14 = mux %index [%9] : index, index
    %15 = mux %12 [%14, %61] : i1, index
    %16 = mux %index [%7] : index, i32
    %17 = mux %12 [%16, %57] : i1, i32
    %18 = mux %index [%10] : index, index
    %19 = mux %12 [%18, %58] : i1, index
    %20 = mux %index [%11] : index, index
    %21 = mux %12 [%20, %59] : i1, index
    %22 = merge %23 : i1
    %23 = arith.cmpi slt, %15, %19 : index
    %trueResult, %falseResult = cond_br %23, %15 : index
    %trueResult_0, %falseResult_1 = cond_br %23, %17 : i32
    %trueResult_2, %falseResult_3 = cond_br %23, %19 : index
    %trueResult_4, %falseResult_5 = cond_br %23, %21 : index
    %trueResult_6, %falseResult_7 = cond_br %23, %13 : none
    %24 = merge %trueResult_0 : i32
    %25 = merge %trueResult_2 : index
    %26 = merge %trueResult_4 : index
    %27 = merge %trueResult : index
    %result_8, %index_9 = control_merge %trueResult_6 : none, index
    %28 = join %result_8, %1#2 : none, none
    %dataResult, %addressResults = load [%27] %1#0, %result_8 : index, i32
    %29 = constant %result_8 {value = 0 : i32} : i32
    %30 = arith.cmpi sgt, %dataResult, %29 : i32
    %trueResult_10, %falseResult_11 = cond_br %30, %24 : i32
    %trueResult_12, %falseResult_13 = cond_br %30, %25 : index
    %trueResult_14, %falseResult_15 = cond_br %30, %26 : index
    %trueResult_16, %falseResult_17 = cond_br %30, %27 : index
    %trueResult_18, %falseResult_19 = cond_br %30, %28 : none
    %31 = merge %trueResult_10 : i32
    %32 = merge %trueResult_12 : index
    %33 = merge %trueResult_14 : index
    %34 = merge %trueResult_16 : index
    %result_20, %index_21 = control_merge %trueResult_18 : none, index
    %35 = join %result_20, %1#1 : none, none
    %dataResult_22, %addressResult = store [%34] %31, %result_20 : index, i32
    %36 = br %31 : i32
    %37 = br %32 : index
    %38 = br %33 : index
    %39 = br %34 : index
    %40 = br %35 : none
    %41 = merge %falseResult_11 : i32
    %42 = merge %falseResult_13 : index
    %43 = merge %falseResult_15 : index
    %44 = merge %falseResult_17 : index
    %result_23, %index_24 = control_merge %falseResult_19 : none, index
    %45 = br %41 : i32
    %46 = br %42 : index
    %47 = br %43 : index
    %48 = br %44 : index
    %49 = br %result_23 : none
    %50 = mux %index_26 [%45, %36] : index, i32
    %51 = mux %index_26 [%46, %37] : index, index
    %52 = mux %index_26 [%47, %38] : index, index
    %53 = mux %index_26 [%48, %39] : index, index
    %result_25, %index_26 = control_merge %49, %40 : none, index
    %54 = join %result_25, %0 : none, none
    %55 = constant %result_25 {value = 7 : i32} : i32
    %dataResult_27, %addressResult_28 = store [%53] %55, %result_25 : index, i32
    %56 = arith.addi %53, %52 : index
    %57 = br %50 : i32
    %58 = br %51 : index
    %59 = br %52 : index
    %60 = br %54 : none
    %61 = br %56 : index
    %result_29, %index_30 = control_merge %falseResult_7 : none, index
    return %result_29 : none
  }
}
