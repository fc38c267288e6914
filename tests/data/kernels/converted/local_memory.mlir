module {
  handshake.func @top(%arg0: memref<4xi16>, %arg1: memref<4xindex>, %arg2: none, ...) -> (i32, index, none) attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0", "out1", "out2"]} {
    %0:3 = memory[ld = 1, st = 1] (%dataResult_45, %addressResult_46, %addressResults_54) {id = 2 : i32, lsq = false} : memref<40xindex>, (index, index, index) -> (index, none, none)
    %1:10 = extmemory[ld = 4, st = 2] (%arg1 : memref<4xindex>) (%dataResult, %addressResult, %dataResult_7, %addressResult_8, %addressResults_6, %addressResults_22, %addressResults_24, %addressResults_26) {id = 1 : i32} : (index, index, index, index, index, index, index, index) -> (index, index, index, index, none, none, none, none, none, none)
    %2:5 = extmemory[ld = 2, st = 1] (%arg0 : memref<4xi16>) (%dataResult_19, %addressResult_20, %addressResults, %addressResults_18) {id = 0 : i32} : (i16, index, index, index) -> (i16, i16, none, none, none)
    %3 = merge %arg2 : none
    %4 = join %3, %1#4 : none, none
    %5 = constant %3 {value = 0 : index} : index
    %6 = constant %3 {value = 7 : index} : index
    %dataResult, %addressResult = store [%5] %6, %3 : index, index
    %7 = constant %3 {value = 4 : index} : index
    %8 = arith.index_cast %7 : index to i1
    %9 = buffer [2] fifo %8 : i1
    %trueResult, %falseResult = cond_br %8, %4 : none
    %result, %index = control_merge %trueResult : none, index
    %10 = constant %result {value = false} : i1
    %11 = constant %result {value = true} : i1
    %12 = arith.cmpi sgt, %10, %11 : i1
    %13 = buffer [2] fifo %12 : i1
    %trueResult_0, %falseResult_1 = cond_br %12, %result : none
    %result_2, %index_3 = control_merge %trueResult_0 : none, index
    %14 = join %result_2, %2#3, %1#6, %1#5 : none, none, none, none
    %15 = constant %result_2 {value = 1 : index} : index
    %dataResult_4, %addressResults = load [%15] %2#0, %result_2 : index, i16
    %16 = arith.trunci %dataResult_4 : i16 to i1
    %17 = arith.trunci %dataResult_4 : i16 to i1
    %18 = constant %result_2 {value = false} : i1
    %19 = arith.andi %17, %18 : i1
    %20 = arith.shli %16, %19 : i1
    %21 = constant %result_2 {value = 1 : index} : index
    %dataResult_5, %addressResults_6 = load [%21] %1#0, %result_2 : index, index
    %22 = arith.muli %dataResult_5, %dataResult_5 : index
    %23 = constant %result_2 {value = 3 : index} : index
    %24 = arith.andi %dataResult_5, %23 : index
    %25 = join %result_2, %1#6 : none, none
    %dataResult_7, %addressResult_8 = store [%24] %22, %25 : index, index
    %26 = arith.index_castui %dataResult_4 : i16 to index
    %27 = arith.index_castui %26 : index to i1
    %28 = buffer [2] fifo %27 : i1
    %trueResult_9, %falseResult_10 = cond_br %27, %14 : none
    %trueResult_11, %falseResult_12 = cond_br %27, %dataResult_4 : i16
    %trueResult_13, %falseResult_14 = cond_br %27, %dataResult_5 : index
    %29 = merge %trueResult_11 : i16
    %30 = merge %trueResult_13 : index
    %result_15, %index_16 = control_merge %trueResult_9 : none, index
    %31 = join %result_15, %2#4, %2#2, %1#7, %1#8 : none, none, none, none, none
    %32 = arith.extsi %29 : i16 to i32
    %33 = arith.index_cast %30 : index to i32
    %34 = arith.ori %32, %33 : i32
    %35 = arith.trunci %34 : i32 to i16
    %36 = constant %result_15 {value = 1 : i16} : i16
    %37 = arith.shrui %29, %36 : i16
    %38 = constant %result_15 {value = 1 : i16} : i16
    %39 = arith.ori %37, %38 : i16
    %40 = arith.floordivsi %35, %39 : i16
    %41 = constant %result_15 {value = 3 : index} : index
    %42 = arith.andi %30, %41 : index
    %dataResult_17, %addressResults_18 = load [%42] %2#1, %result_15 : index, i16
    %43 = arith.addi %dataResult_17, %40 : i16
    %44 = join %result_15, %2#4 : none, none
    %dataResult_19, %addressResult_20 = store [%42] %43, %44 : index, i16
    %45 = constant %result_15 {value = 3 : index} : index
    %dataResult_21, %addressResults_22 = load [%45] %1#1, %result_15 : index, index
    %46 = constant %result_15 {value = 0 : index} : index
    %dataResult_23, %addressResults_24 = load [%46] %1#2, %result_15 : index, index
    %47 = br %30 : index
    %48 = br %31 : none
    %49 = mux %54 [%47, %falseResult_14] : index, index
    %50 = mux %28 [%falseResult_10, %48] : i1, none
    %51 = join %50, %1#9 : none, none
    %52 = constant %50 {value = true} : i1
    %53 = arith.xori %28, %52 : i1
    %54 = arith.index_cast %53 : i1 to index
    %55 = constant %50 {value = 4 : index} : index
    %56 = arith.remui %49, %55 : index
    %dataResult_25, %addressResults_26 = load [%56] %1#3, %50 : index, index
    %57 = br %51 : none
    %result_27, %index_28 = control_merge %falseResult_1 : none, index
    %58 = constant %result_27 {value = 4 : index} : index
    %59 = constant %result_27 {value = 1311587237 : i32} : i32
    %60 = constant %result_27 {value = 0 : index} : index
    %61 = constant %result_27 {value = 7 : index} : index
    %62 = constant %result_27 {value = 3 : index} : index
    %63 = br %result_27 : none
    %64 = br %58 : index
    %65 = br %59 : i32
    %66 = br %60 : index
    %67 = br %61 : index
    %68 = br %62 : index
    %result_29, %index_30 = control_merge %63 : none, index
    %69 = buffer [1] seq %81 {initValues = [0]} : i1
    %70 = mux %69 [%result_29, %102] : i1, none
    %71 = mux %index_30 [%66] : index, index
    %72 = mux %69 [%71, %104] : i1, index
    %73 = mux %index_30 [%64] : index, index
    %74 = mux %69 [%73, %103] : i1, index
    %75 = mux %index_30 [%65] : index, i32
    %76 = mux %69 [%75, %101] : i1, i32
    %77 = mux %index_30 [%67] : index, index
    %78 = mux %69 [%77, %99] : i1, index
    %79 = mux %index_30 [%68] : index, index
    %80 = mux %69 [%79, %100] : i1, index
    %81 = merge %82 : i1
    %82 = arith.cmpi slt, %72, %78 : index
    %trueResult_31, %falseResult_32 = cond_br %82, %72 : index
    %trueResult_33, %falseResult_34 = cond_br %82, %74 : index
    %trueResult_35, %falseResult_36 = cond_br %82, %76 : i32
    %trueResult_37, %falseResult_38 = cond_br %82, %78 : index
    %trueResult_39, %falseResult_40 = cond_br %82, %80 : index
    %trueResult_41, %falseResult_42 = cond_br %82, %70 : none
    %83 = merge %trueResult_37 : index
    %84 = merge %trueResult_39 : index
    %85 = merge %trueResult_31 : index
    %86 = merge %trueResult_33 : index
    %87 = merge %trueResult_35 : i32
    %result_43, %index_44 = control_merge %trueResult_41 : none, index
    %88 = join %result_43, %0#1 : none, none
    %89 = constant %result_43 {value = -3 : index} : index
    %90 = arith.addi %85, %89 : index
    %91 = constant %result_43 {value = 40 : index} : index
    %92 = arith.remsi %90, %91 : index
    %93 = constant %result_43 {value = 0 : index} : index
    %94 = arith.cmpi slt, %92, %93 : index
    %95 = arith.addi %92, %91 : index
    %96 = arith.select %94, %95, %92 : index
    %dataResult_45, %addressResult_46 = store [%96] %86, %result_43 : index, index
    %97 = arith.addi %86, %85 : index
    %98 = arith.addi %85, %84 : index
    %99 = br %83 : index
    %100 = br %84 : index
    %101 = br %87 : i32
    %102 = br %88 : none
    %103 = br %97 : index
    %104 = br %98 : index
    %result_47, %index_48 = control_merge %falseResult_42 : none, index
    %105 = br %result_47 : none
    %106 = mux %13 [%105, %57] : i1, none
    %107 = arith.index_cast %13 : i1 to index
    %108 = constant %106 {value = 1 : index} : index
    %109 = br %106 : none
    %110 = br %108 : index
    %result_49, %index_50 = control_merge %falseResult : none, index
    %111 = constant %result_49 {value = -1449124775607322025 : index} : index
    %112 = br %result_49 : none
    %113 = br %111 : index
    %114 = mux %116 [%113, %110] : index, index
    %115 = mux %9 [%112, %109] : i1, none
    %116 = arith.index_cast %9 : i1 to index
    %117 = br %114 : index
    %118 = br %115 : none
    %119 = merge %117 : index
    %result_51, %index_52 = control_merge %118 : none, index
    %120 = join %result_51, %0#2 : none, none
    %121 = constant %result_51 {value = 0 : index} : index
    %dataResult_53, %addressResults_54 = load [%121] %0#0, %result_51 : index, index
    %122 = arith.index_cast %dataResult_53 : index to i32
    %123 = arith.addi %dataResult_53, %119 : index
    return %122, %123, %120 : i32, index, none
  }
}
