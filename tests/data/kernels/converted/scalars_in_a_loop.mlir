module {
  handshake.func @top(%arg0: memref<4xi8>, %arg1: i8, %arg2: i8, %arg3: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3"], resNames = ["out0"]} {
    %0:3 = extmemory[ld = 1, st = 1] (%arg0 : memref<4xi8>) (%dataResult, %addressResult, %addressResults) {id = 0 : i32} : (i8, index, index) -> (i8, none, none)
    %1 = merge %arg1 : i8
    %2 = merge %arg2 : i8
    %3 = merge %arg3 : none
    %4 = constant %3 {value = -1 : i8} : i8
    %5 = constant %3 {value = 3 : i8} : i8
    %6 = constant %3 {value = 1 : i8} : i8
    %7 = br %1 : i8
    %8 = br %2 : i8
    %9 = br %2 : i8
    %10 = br %2 : i8
    %11 = br %3 : none
    %12 = br %4 : i8
    %13 = br %5 : i8
    %14 = br %6 : i8
    %result, %index = control_merge %11 : none, index
    %15 = buffer [1] seq %31 {initValues = [0]} : i1
    %16 = mux %15 [%result, %79] : i1, none
    %17 = mux %index [%12] : index, i8
    %18 = mux %15 [%17, %81] : i1, i8
    %19 = mux %index [%10] : index, i8
    %20 = mux %15 [%19, %78] : i1, i8
    %21 = mux %index [%9] : index, i8
    %22 = mux %15 [%21, %80] : i1, i8
    %23 = mux %index [%7] : index, i8
    %24 = mux %15 [%23, %74] : i1, i8
    %25 = mux %index [%8] : index, i8
    %26 = mux %15 [%25, %75] : i1, i8
    %27 = mux %index [%13] : index, i8
    %28 = mux %15 [%27, %76] : i1, i8
    %29 = mux %index [%14] : index, i8
    %30 = mux %15 [%29, %77] : i1, i8
    %31 = merge %32 : i1
    %32 = arith.cmpi slt, %18, %28 : i8
    %trueResult, %falseResult = cond_br %32, %18 : i8
    %trueResult_0, %falseResult_1 = cond_br %32, %20 : i8
    %trueResult_2, %falseResult_3 = cond_br %32, %22 : i8
    %trueResult_4, %falseResult_5 = cond_br %32, %24 : i8
    %trueResult_6, %falseResult_7 = cond_br %32, %26 : i8
    %trueResult_8, %falseResult_9 = cond_br %32, %28 : i8
    %trueResult_10, %falseResult_11 = cond_br %32, %30 : i8
    %trueResult_12, %falseResult_13 = cond_br %32, %16 : none
    %33 = merge %trueResult_4 : i8
    %34 = merge %trueResult_6 : i8
    %35 = merge %trueResult_8 : i8
    %36 = merge %trueResult_10 : i8
    %37 = merge %trueResult : i8
    %38 = merge %trueResult_0 : i8
    %39 = merge %trueResult_2 : i8
    %result_14, %index_15 = control_merge %trueResult_12 : none, index
    %40 = join %result_14, %0#1 : none, none
    %41 = arith.muli %38, %34 : i8
    %42 = arith.index_cast %41 : i8 to index
    %43 = constant %result_14 {value = 3 : index} : index
    %44 = arith.andi %42, %43 : index
    %dataResult, %addressResult = store [%44] %33, %result_14 : index, i8
    %45 = arith.cmpi eq, %41, %41 : i8
    %trueResult_16, %falseResult_17 = cond_br %45, %33 : i8
    %trueResult_18, %falseResult_19 = cond_br %45, %34 : i8
    %trueResult_20, %falseResult_21 = cond_br %45, %35 : i8
    %trueResult_22, %falseResult_23 = cond_br %45, %36 : i8
    %trueResult_24, %falseResult_25 = cond_br %45, %37 : i8
    %trueResult_26, %falseResult_27 = cond_br %45, %39 : i8
    %trueResult_28, %falseResult_29 = cond_br %45, %40 : none
    %trueResult_30, %falseResult_31 = cond_br %45, %41 : i8
    %46 = merge %trueResult_16 : i8
    %47 = merge %trueResult_18 : i8
    %48 = merge %trueResult_20 : i8
    %49 = merge %trueResult_22 : i8
    %50 = merge %trueResult_24 : i8
    %51 = merge %trueResult_26 : i8
    %52 = merge %trueResult_30 : i8
    %result_32, %index_33 = control_merge %trueResult_28 : none, index
    %53 = join %result_32, %0#2 : none, none
    %54 = constant %result_32 {value = 0 : index} : index
    %dataResult_34, %addressResults = load [%54] %0#0, %result_32 : index, i8
    %55 = br %46 : i8
    %56 = br %47 : i8
    %57 = br %48 : i8
    %58 = br %49 : i8
    %59 = br %50 : i8
    %60 = br %51 : i8
    %61 = br %52 : i8
    %62 = br %53 : none
    %63 = mux %index_36 [%55, %falseResult_17] : index, i8
    %64 = mux %index_36 [%56, %falseResult_19] : index, i8
    %65 = mux %index_36 [%57, %falseResult_21] : index, i8
    %66 = mux %index_36 [%58, %falseResult_23] : index, i8
    %67 = mux %index_36 [%59, %falseResult_25] : index, i8
    %68 = mux %index_36 [%60, %falseResult_27] : index, i8
    %69 = mux %index_36 [%61, %falseResult_31] : index, i8
    %result_35, %index_36 = control_merge %62, %falseResult_29 : none, index
    %70 = constant %result_35 {value = 0 : i8} : i8
    %71 = arith.maxui %69, %70 : i8
    %72 = arith.addi %71, %68 : i8
    %73 = arith.addi %67, %66 : i8
    %74 = br %63 : i8
    %75 = br %64 : i8
    %76 = br %65 : i8
    %77 = br %66 : i8
    %78 = br %67 : i8
    %79 = br %result_35 : none
    %80 = br %72 : i8
    %81 = br %73 : i8
    %result_37, %index_38 = control_merge %falseResult_13 : none, index
    return %result_37 : none
  }
}
