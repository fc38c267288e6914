module {
  handshake.func @top(%arg0: memref<4xindex>, %arg1: i8, %arg2: memref<4xindex>, %arg3: i64, %arg4: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3", "in4"], resNames = ["out0"]} {
    %0:2 = memory[ld = 1, st = 0] (%addressResults_14) {id = 2 : i32, lsq = false} : memref<40xi8>, (index) -> (i8, none)
    %1:6 = extmemory[ld = 2, st = 2] (%arg2 : memref<4xindex>) (%dataResult_12, %addressResult, %dataResult_37, %addressResult_38, %addressResults, %addressResults_34) {id = 1 : i32} : (index, index, index, index, index, index) -> (index, index, none, none, none, none)
    extmemory[ld = 0, st = 0] (%arg0 : memref<4xindex>) () {id = 0 : i32} : () -> ()
    %2 = merge %arg1 : i8
    %3 = merge %arg3 : i64
    %4 = merge %arg4 : none
    %5 = constant %4 {value = 0 : index} : index
    %6 = constant %4 {value = 0 : index} : index
    %7 = constant %4 {value = 1 : index} : index
    %8 = br %2 : i8
    %9 = br %3 : i64
    %10 = br %4 : none
    %11 = br %5 : index
    %12 = br %6 : index
    %13 = br %7 : index
    %result, %index = control_merge %10 : none, index
    %14 = buffer [1] seq %26 {initValues = [0]} : i1
    %15 = mux %14 [%result, %48] : i1, none
    %16 = mux %index [%11] : index, index
    %17 = mux %14 [%16, %49] : i1, index
    %18 = mux %index [%8] : index, i8
    %19 = mux %14 [%18, %44] : i1, i8
    %20 = mux %index [%9] : index, i64
    %21 = mux %14 [%20, %45] : i1, i64
    %22 = mux %index [%12] : index, index
    %23 = mux %14 [%22, %46] : i1, index
    %24 = mux %index [%13] : index, index
    %25 = mux %14 [%24, %47] : i1, index
    %26 = merge %27 : i1
    %27 = arith.cmpi slt, %17, %23 : index
    %trueResult, %falseResult = cond_br %27, %17 : index
    %trueResult_0, %falseResult_1 = cond_br %27, %19 : i8
    %trueResult_2, %falseResult_3 = cond_br %27, %21 : i64
    %trueResult_4, %falseResult_5 = cond_br %27, %23 : index
    %trueResult_6, %falseResult_7 = cond_br %27, %25 : index
    %trueResult_8, %falseResult_9 = cond_br %27, %15 : none
    %28 = merge %trueResult_0 : i8
    %29 = merge %trueResult_2 : i64
    %30 = merge %trueResult_4 : index
    %31 = merge %trueResult_6 : index
    %32 = merge %trueResult : index
    %result_10, %index_11 = control_merge %trueResult_8 : none, index
    %33 = join %result_10, %1#4, %1#2, %0#1 : none, none, none, none
    %34 = constant %result_10 {value = 3 : index} : index
    %35 = arith.andi %32, %34 : index
    %dataResult, %addressResults = load [%35] %1#0, %result_10 : index, index
    %36 = constant %result_10 {value = 0 : index} : index
    %37 = arith.muli %dataResult, %36 : index
    %38 = join %result_10, %1#4 : none, none
    %dataResult_12, %addressResult = store [%35] %37, %38 : index, index
    %39 = constant %result_10 {value = 0 : index} : index
    %40 = constant %result_10 {value = 4 : index} : index
    %41 = arith.muli %32, %40 : index
    %42 = arith.addi %41, %39 : index
    %dataResult_13, %addressResults_14 = load [%42] %0#0, %result_10 : index, i8
    %43 = arith.addi %32, %31 : index
    %44 = br %28 : i8
    %45 = br %29 : i64
    %46 = br %30 : index
    %47 = br %31 : index
    %48 = br %33 : none
    %49 = br %43 : index
    %50 = merge %falseResult_1 : i8
    %51 = merge %falseResult_3 : i64
    %result_15, %index_16 = control_merge %falseResult_9 : none, index
    %52 = arith.extsi %50 : i8 to i64
    %53 = arith.ori %51, %52 : i64
    %54 = constant %result_15 {value = 63 : i64} : i64
    %55 = arith.andi %53, %54 : i64
    %56 = arith.shli %53, %55 : i64
    %57 = arith.index_cast %56 : i64 to index
    %58 = constant %result_15 {value = 2 : index} : index
    %59 = constant %result_15 {value = 12 : index} : index
    %60 = constant %result_15 {value = 1 : index} : index
    %61 = br %result_15 : none
    %62 = br %56 : i64
    %63 = br %57 : index
    %64 = br %58 : index
    %65 = br %59 : index
    %66 = br %60 : index
    %result_17, %index_18 = control_merge %61 : none, index
    %67 = buffer [1] seq %79 {initValues = [0]} : i1
    %68 = mux %67 [%result_17, %100] : i1, none
    %69 = mux %index_18 [%64] : index, index
    %70 = mux %67 [%69, %102] : i1, index
    %71 = mux %index_18 [%63] : index, index
    %72 = mux %67 [%71, %101] : i1, index
    %73 = mux %index_18 [%62] : index, i64
    %74 = mux %67 [%73, %97] : i1, i64
    %75 = mux %index_18 [%65] : index, index
    %76 = mux %67 [%75, %98] : i1, index
    %77 = mux %index_18 [%66] : index, index
    %78 = mux %67 [%77, %99] : i1, index
    %79 = merge %80 : i1
    %80 = arith.cmpi slt, %70, %76 : index
    %trueResult_19, %falseResult_20 = cond_br %80, %70 : index
    %trueResult_21, %falseResult_22 = cond_br %80, %72 : index
    %trueResult_23, %falseResult_24 = cond_br %80, %74 : i64
    %trueResult_25, %falseResult_26 = cond_br %80, %76 : index
    %trueResult_27, %falseResult_28 = cond_br %80, %78 : index
    %trueResult_29, %falseResult_30 = cond_br %80, %68 : none
    %81 = merge %trueResult_23 : i64
    %82 = merge %trueResult_25 : index
    %83 = merge %trueResult_27 : index
    %84 = merge %trueResult_19 : index
    %85 = merge %trueResult_21 : index
    %result_31, %index_32 = control_merge %trueResult_29 : none, index
    %86 = join %result_31, %1#5 : none, none
    %87 = constant %result_31 {value = 3 : index} : index
    %88 = arith.addi %84, %87 : index
    %89 = constant %result_31 {value = 3 : index} : index
    %90 = arith.andi %88, %89 : index
    %dataResult_33, %addressResults_34 = load [%90] %1#1, %result_31 : index, index
    %91 = constant %result_31 {value = 2 : i64} : i64
    %92 = arith.addi %81, %91 : i64
    %93 = arith.xori %84, %85 : index
    %94 = arith.index_castui %92 : i64 to index
    %95 = arith.addi %93, %94 : index
    %96 = arith.addi %84, %83 : index
    %97 = br %81 : i64
    %98 = br %82 : index
    %99 = br %83 : index
    %100 = br %86 : none
    %101 = br %95 : index
    %102 = br %96 : index
    %103 = merge %falseResult_22 : index
    %result_35, %index_36 = control_merge %falseResult_30 : none, index
    %104 = join %result_35, %1#3 : none, none
    %105 = constant %result_35 {value = 3 : index} : index
    %106 = arith.minui %103, %105 : index
    %dataResult_37, %addressResult_38 = store [%106] %103, %result_35 : index, index
    return %104 : none
  }
}
