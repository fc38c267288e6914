module {
  handshake.func @top(%arg0: i32, %arg1: memref<8xi32>, %arg2: memref<8xi32>, %arg3: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3"], resNames = ["out0"]} {
    %0 = extmemory[ld = 0, st = 1] (%arg2 : memref<8xi32>) (%dataResult_12, %addressResult) {id = 1 : i32} : (i32, index) -> none
    %1:3 = extmemory[ld = 1, st = 1] (%arg1 : memref<8xi32>) (%dataResult_29, %addressResult_30, %addressResults) {id = 0 : i32} : (i32, index, index) -> (i32, none, none)
    %2 = merge %arg0 : i32
    %3 = merge %arg3 : none
    %4 = constant %3 {value = 0 : index} : index
    %5 = constant %3 {value = 1 : index} : index
    %6 = constant %3 {value = 8 : index} : index
    %7 = constant %3 {value = 0 : i32} : i32
    %8 = constant %3 {value = 1 : i32} : i32
    %9 = br %2 : i32
    %10 = br %3 : none
    %11 = br %4 : index
    %12 = br %5 : index
    %13 = br %6 : index
    %14 = br %7 : i32
    %result, %index = control_merge %10 : none, index
    %15 = buffer [1] seq %27 {initValues = [0]} : i1
    %16 = mux %15 [%result, %60] : i1, none
    %17 = mux %index [%11] : index, index
    %18 = mux %15 [%17, %61] : i1, index
    %19 = mux %index [%9] : index, i32
    %20 = mux %15 [%19, %56] : i1, i32
    %21 = mux %index [%12] : index, index
    %22 = mux %15 [%21, %57] : i1, index
    %23 = mux %index [%13] : index, index
    %24 = mux %15 [%23, %58] : i1, index
    %25 = mux %index [%14] : index, i32
    %26 = mux %15 [%25, %59] : i1, i32
    %27 = merge %28 : i1
    %28 = arith.cmpi slt, %18, %24 : index
    %trueResult, %falseResult = cond_br %28, %18 : index
    %trueResult_0, %falseResult_1 = cond_br %28, %20 : i32
    %trueResult_2, %falseResult_3 = cond_br %28, %22 : index
    %trueResult_4, %falseResult_5 = cond_br %28, %24 : index
    %trueResult_6, %falseResult_7 = cond_br %28, %26 : i32
    %trueResult_8, %falseResult_9 = cond_br %28, %16 : none
    %29 = merge %trueResult_0 : i32
    %30 = merge %trueResult_2 : index
    %31 = merge %trueResult_4 : index
    %32 = merge %trueResult_6 : i32
    %33 = merge %trueResult : index
    %result_10, %index_11 = control_merge %trueResult_8 : none, index
    %34 = join %result_10, %1#2, %0 : none, none, none
    %dataResult, %addressResults = load [%33] %1#0, %result_10 : index, i32
    %35 = arith.muli %29, %dataResult : i32
    %dataResult_12, %addressResult = store [%33] %dataResult, %result_10 : index, i32
    %36 = arith.cmpi slt, %dataResult, %32 : i32
    %trueResult_13, %falseResult_14 = cond_br %36, %29 : i32
    %trueResult_15, %falseResult_16 = cond_br %36, %30 : index
    %trueResult_17, %falseResult_18 = cond_br %36, %31 : index
    %trueResult_19, %falseResult_20 = cond_br %36, %32 : i32
    %trueResult_21, %falseResult_22 = cond_br %36, %33 : index
    %trueResult_23, %falseResult_24 = cond_br %36, %34 : none
    %trueResult_25, %falseResult_26 = cond_br %36, %35 : i32
    %37 = merge %trueResult_13 : i32
    %38 = merge %trueResult_15 : index
    %39 = merge %trueResult_17 : index
    %40 = merge %trueResult_19 : i32
    %41 = merge %trueResult_21 : index
    %42 = merge %trueResult_25 : i32
    %result_27, %index_28 = control_merge %trueResult_23 : none, index
    %43 = join %result_27, %1#1 : none, none
    %dataResult_29, %addressResult_30 = store [%41] %42, %result_27 : index, i32
    %44 = br %37 : i32
    %45 = br %38 : index
    %46 = br %39 : index
    %47 = br %40 : i32
    %48 = br %41 : index
    %49 = br %43 : none
    %50 = mux %index_32 [%44, %falseResult_14] : index, i32
    %51 = mux %index_32 [%45, %falseResult_16] : index, index
    %52 = mux %index_32 [%46, %falseResult_18] : index, index
    %53 = mux %index_32 [%47, %falseResult_20] : index, i32
    %54 = mux %index_32 [%48, %falseResult_22] : index, index
    %result_31, %index_32 = control_merge %49, %falseResult_24 : none, index
    %55 = arith.addi %54, %51 : index
    %56 = br %50 : i32
    %57 = br %51 : index
    %58 = br %52 : index
    %59 = br %53 : i32
    %60 = br %result_31 : none
    %61 = br %55 : index
    %result_33, %index_34 = control_merge %falseResult_9 : none, index
    return %result_33 : none
  }
}
