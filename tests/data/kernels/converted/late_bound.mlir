module {
  handshake.func @top(%arg0: i32, %arg1: i32, %arg2: memref<64xi32>, %arg3: memref<8xi32>, %arg4: memref<8xi32>, %arg5: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3", "in4", "in5"], resNames = ["out0"]} {
    %0:4 = extmemory[ld = 1, st = 2] (%arg4 : memref<8xi32>) (%dataResult, %addressResult, %dataResult_39, %addressResult_40, %addressResults_38) {id = 2 : i32} : (i32, index, i32, index, index) -> (i32, none, none, none)
    %1:2 = extmemory[ld = 1, st = 0] (%arg3 : memref<8xi32>) (%addressResults_36) {id = 1 : i32} : (index) -> (i32, none)
    %2:2 = extmemory[ld = 1, st = 0] (%arg2 : memref<64xi32>) (%addressResults) {id = 0 : i32} : (index) -> (i32, none)
    %3 = merge %arg0 : i32
    %4 = merge %arg1 : i32
    %5 = merge %arg5 : none
    %6 = constant %5 {value = 0 : index} : index
    %7 = constant %5 {value = 1 : index} : index
    %8 = constant %5 {value = 8 : index} : index
    %9 = constant %5 {value = 0 : i32} : i32
    %10 = constant %5 {value = 1 : i32} : i32
    %11 = constant %5 {value = 7 : i32} : i32
    %12 = arith.andi %3, %11 : i32
    %13 = arith.index_cast %12 : i32 to index
    %14 = arith.andi %4, %11 : i32
    %15 = arith.index_cast %14 : i32 to index
    %16 = br %5 : none
    %17 = br %6 : index
    %18 = br %6 : index
    %19 = br %7 : index
    %20 = br %9 : i32
    %21 = br %13 : index
    %22 = br %15 : index
    %result, %index = control_merge %16 : none, index
    %23 = buffer [1] seq %37 {initValues = [0]} : i1
    %24 = mux %23 [%result, %97] : i1, none
    %25 = mux %index [%18] : index, index
    %26 = mux %23 [%25, %98] : i1, index
    %27 = mux %index [%17] : index, index
    %28 = mux %23 [%27, %92] : i1, index
    %29 = mux %index [%19] : index, index
    %30 = mux %23 [%29, %93] : i1, index
    %31 = mux %index [%20] : index, i32
    %32 = mux %23 [%31, %94] : i1, i32
    %33 = mux %index [%21] : index, index
    %34 = mux %23 [%33, %95] : i1, index
    %35 = mux %index [%22] : index, index
    %36 = mux %23 [%35, %96] : i1, index
    %37 = merge %38 : i1
    %38 = arith.cmpi slt, %26, %34 : index
    %trueResult, %falseResult = cond_br %38, %26 : index
    %trueResult_0, %falseResult_1 = cond_br %38, %28 : index
    %trueResult_2, %falseResult_3 = cond_br %38, %30 : index
    %trueResult_4, %falseResult_5 = cond_br %38, %32 : i32
    %trueResult_6, %falseResult_7 = cond_br %38, %34 : index
    %trueResult_8, %falseResult_9 = cond_br %38, %36 : index
    %trueResult_10, %falseResult_11 = cond_br %38, %24 : none
    %39 = merge %trueResult_0 : index
    %40 = merge %trueResult_2 : index
    %41 = merge %trueResult_4 : i32
    %42 = merge %trueResult_6 : index
    %43 = merge %trueResult_8 : index
    %44 = merge %trueResult : index
    %result_12, %index_13 = control_merge %trueResult_10 : none, index
    %45 = join %result_12, %0#1 : none, none
    %dataResult, %addressResult = store [%44] %41, %result_12 : index, i32
    %46 = br %39 : index
    %47 = br %39 : index
    %48 = br %40 : index
    %49 = br %41 : i32
    %50 = br %42 : index
    %51 = br %43 : index
    %52 = br %44 : index
    %53 = br %45 : none
    %54 = mux %index_15 [%84, %47] : index, index
    %55 = mux %index_15 [%77, %46] : index, index
    %56 = mux %index_15 [%78, %48] : index, index
    %57 = mux %index_15 [%79, %49] : index, i32
    %58 = mux %index_15 [%80, %50] : index, index
    %59 = mux %index_15 [%81, %51] : index, index
    %60 = mux %index_15 [%82, %52] : index, index
    %result_14, %index_15 = control_merge %83, %53 : none, index
    %61 = arith.cmpi slt, %54, %59 : index
    %trueResult_16, %falseResult_17 = cond_br %61, %54 : index
    %trueResult_18, %falseResult_19 = cond_br %61, %55 : index
    %trueResult_20, %falseResult_21 = cond_br %61, %56 : index
    %trueResult_22, %falseResult_23 = cond_br %61, %57 : i32
    %trueResult_24, %falseResult_25 = cond_br %61, %58 : index
    %trueResult_26, %falseResult_27 = cond_br %61, %59 : index
    %trueResult_28, %falseResult_29 = cond_br %61, %60 : index
    %trueResult_30, %falseResult_31 = cond_br %61, %result_14 : none
    %62 = merge %trueResult_18 : index
    %63 = merge %trueResult_20 : index
    %64 = merge %trueResult_22 : i32
    %65 = merge %trueResult_24 : index
    %66 = merge %trueResult_26 : index
    %67 = merge %trueResult_28 : index
    %68 = merge %trueResult_16 : index
    %result_32, %index_33 = control_merge %trueResult_30 : none, index
    %69 = join %result_32, %2#1, %1#1, %0#3, %0#2 : none, none, none, none, none
    %70 = constant %result_32 {value = 3 : index} : index
    %71 = arith.shli %67, %70 : index
    %72 = arith.addi %71, %68 : index
    %dataResult_34, %addressResults = load [%72] %2#0, %result_32 : index, i32
    %dataResult_35, %addressResults_36 = load [%68] %1#0, %result_32 : index, i32
    %73 = arith.muli %dataResult_34, %dataResult_35 : i32
    %dataResult_37, %addressResults_38 = load [%67] %0#0, %result_32 : index, i32
    %74 = arith.addi %dataResult_37, %73 : i32
    %75 = join %result_32, %0#3 : none, none
    %dataResult_39, %addressResult_40 = store [%67] %74, %75 : index, i32
    %76 = arith.addi %68, %63 : index
    %77 = br %62 : index
    %78 = br %63 : index
    %79 = br %64 : i32
    %80 = br %65 : index
    %81 = br %66 : index
    %82 = br %67 : index
    %83 = br %69 : none
    %84 = br %76 : index
    %85 = merge %falseResult_19 : index
    %86 = merge %falseResult_21 : index
    %87 = merge %falseResult_23 : i32
    %88 = merge %falseResult_25 : index
    %89 = merge %falseResult_27 : index
    %90 = merge %falseResult_29 : index
    %result_41, %index_42 = control_merge %falseResult_31 : none, index
    %91 = arith.addi %90, %86 : index
    %92 = br %85 : index
    %93 = br %86 : index
    %94 = br %87 : i32
    %95 = br %88 : index
    %96 = br %89 : index
    %97 = br %result_41 : none
    %98 = br %91 : index
    %result_43, %index_44 = control_merge %falseResult_11 : none, index
    return %result_43 : none
  }
}
