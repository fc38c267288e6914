module {
  handshake.func @top(%arg0: i32, %arg1: i32, %arg2: memref<64xi32>, %arg3: memref<64xi32>, %arg4: memref<64xi32>, %arg5: none, ...) -> none attributes {argNames = ["in0", "in1", "in2", "in3", "in4", "in5"], resNames = ["out0"]} {
    %0:6 = extmemory[ld = 2, st = 2] (%arg4 : memref<64xi32>) (%dataResult_34, %addressResult, %dataResult_63, %addressResult_64, %addressResults, %addressResults_62) {id = 2 : i32} : (i32, index, i32, index, index, index) -> (i32, i32, none, none, none, none)
    %1:2 = extmemory[ld = 1, st = 0] (%arg3 : memref<64xi32>) (%addressResults_60) {id = 1 : i32} : (index) -> (i32, none)
    %2:2 = extmemory[ld = 1, st = 0] (%arg2 : memref<64xi32>) (%addressResults_58) {id = 0 : i32} : (index) -> (i32, none)
    %3 = merge %arg0 : i32
    %4 = merge %arg1 : i32
    %5 = merge %arg5 : none
    %6 = constant %5 {value = 0 : index} : index
    %7 = constant %5 {value = 1 : index} : index
    %8 = constant %5 {value = 8 : index} : index
    %9 = constant %5 {value = 0 : i32} : i32
    %10 = constant %5 {value = 1 : i32} : i32
    %11 = br %3 : i32
    %12 = br %4 : i32
    %13 = br %5 : none
    %14 = br %6 : index
    %15 = br %6 : index
    %16 = br %7 : index
    %17 = br %8 : index
    %result, %index = control_merge %13 : none, index
    %18 = buffer [1] seq %32 {initValues = [0]} : i1
    %19 = mux %18 [%result, %153] : i1, none
    %20 = mux %index [%15] : index, index
    %21 = mux %18 [%20, %154] : i1, index
    %22 = mux %index [%11] : index, i32
    %23 = mux %18 [%22, %148] : i1, i32
    %24 = mux %index [%12] : index, i32
    %25 = mux %18 [%24, %149] : i1, i32
    %26 = mux %index [%14] : index, index
    %27 = mux %18 [%26, %150] : i1, index
    %28 = mux %index [%16] : index, index
    %29 = mux %18 [%28, %151] : i1, index
    %30 = mux %index [%17] : index, index
    %31 = mux %18 [%30, %152] : i1, index
    %32 = merge %33 : i1
    %33 = arith.cmpi slt, %21, %31 : index
    %trueResult, %falseResult = cond_br %33, %21 : index
    %trueResult_0, %falseResult_1 = cond_br %33, %23 : i32
    %trueResult_2, %falseResult_3 = cond_br %33, %25 : i32
    %trueResult_4, %falseResult_5 = cond_br %33, %27 : index
    %trueResult_6, %falseResult_7 = cond_br %33, %29 : index
    %trueResult_8, %falseResult_9 = cond_br %33, %31 : index
    %trueResult_10, %falseResult_11 = cond_br %33, %19 : none
    %34 = merge %trueResult_0 : i32
    %35 = merge %trueResult_2 : i32
    %36 = merge %trueResult_4 : index
    %37 = merge %trueResult_6 : index
    %38 = merge %trueResult_8 : index
    %39 = merge %trueResult : index
    %result_12, %index_13 = control_merge %trueResult_10 : none, index
    %40 = br %34 : i32
    %41 = br %35 : i32
    %42 = br %36 : index
    %43 = br %36 : index
    %44 = br %37 : index
    %45 = br %38 : index
    %46 = br %39 : index
    %47 = br %result_12 : none
    %48 = mux %index_15 [%140, %43] : index, index
    %49 = mux %index_15 [%133, %40] : index, i32
    %50 = mux %index_15 [%134, %41] : index, i32
    %51 = mux %index_15 [%135, %42] : index, index
    %52 = mux %index_15 [%136, %44] : index, index
    %53 = mux %index_15 [%137, %45] : index, index
    %54 = mux %index_15 [%138, %46] : index, index
    %result_14, %index_15 = control_merge %139, %47 : none, index
    %55 = arith.cmpi slt, %48, %53 : index
    %trueResult_16, %falseResult_17 = cond_br %55, %48 : index
    %trueResult_18, %falseResult_19 = cond_br %55, %49 : i32
    %trueResult_20, %falseResult_21 = cond_br %55, %50 : i32
    %trueResult_22, %falseResult_23 = cond_br %55, %51 : index
    %trueResult_24, %falseResult_25 = cond_br %55, %52 : index
    %trueResult_26, %falseResult_27 = cond_br %55, %53 : index
    %trueResult_28, %falseResult_29 = cond_br %55, %54 : index
    %trueResult_30, %falseResult_31 = cond_br %55, %result_14 : none
    %56 = merge %trueResult_18 : i32
    %57 = merge %trueResult_20 : i32
    %58 = merge %trueResult_22 : index
    %59 = merge %trueResult_24 : index
    %60 = merge %trueResult_26 : index
    %61 = merge %trueResult_28 : index
    %62 = merge %trueResult_16 : index
    %result_32, %index_33 = control_merge %trueResult_30 : none, index
    %63 = join %result_32, %0#4, %0#2 : none, none, none
    %64 = constant %result_32 {value = 3 : index} : index
    %65 = arith.shli %61, %64 : index
    %66 = arith.addi %65, %62 : index
    %dataResult, %addressResults = load [%66] %0#0, %result_32 : index, i32
    %67 = arith.muli %dataResult, %57 : i32
    %68 = constant %result_32 {value = 3 : index} : index
    %69 = arith.shli %61, %68 : index
    %70 = arith.addi %69, %62 : index
    %71 = join %result_32, %0#4 : none, none
    %dataResult_34, %addressResult = store [%70] %67, %71 : index, i32
    %72 = br %56 : i32
    %73 = br %57 : i32
    %74 = br %58 : index
    %75 = br %58 : index
    %76 = br %59 : index
    %77 = br %60 : index
    %78 = br %61 : index
    %79 = br %62 : index
    %80 = br %63 : none
    %81 = mux %index_36 [%124, %75] : index, index
    %82 = mux %index_36 [%116, %72] : index, i32
    %83 = mux %index_36 [%117, %73] : index, i32
    %84 = mux %index_36 [%118, %74] : index, index
    %85 = mux %index_36 [%119, %76] : index, index
    %86 = mux %index_36 [%120, %77] : index, index
    %87 = mux %index_36 [%121, %78] : index, index
    %88 = mux %index_36 [%122, %79] : index, index
    %result_35, %index_36 = control_merge %123, %80 : none, index
    %89 = arith.cmpi slt, %81, %86 : index
    %trueResult_37, %falseResult_38 = cond_br %89, %81 : index
    %trueResult_39, %falseResult_40 = cond_br %89, %82 : i32
    %trueResult_41, %falseResult_42 = cond_br %89, %83 : i32
    %trueResult_43, %falseResult_44 = cond_br %89, %84 : index
    %trueResult_45, %falseResult_46 = cond_br %89, %85 : index
    %trueResult_47, %falseResult_48 = cond_br %89, %86 : index
    %trueResult_49, %falseResult_50 = cond_br %89, %87 : index
    %trueResult_51, %falseResult_52 = cond_br %89, %88 : index
    %trueResult_53, %falseResult_54 = cond_br %89, %result_35 : none
    %90 = merge %trueResult_39 : i32
    %91 = merge %trueResult_41 : i32
    %92 = merge %trueResult_43 : index
    %93 = merge %trueResult_45 : index
    %94 = merge %trueResult_47 : index
    %95 = merge %trueResult_49 : index
    %96 = merge %trueResult_51 : index
    %97 = merge %trueResult_37 : index
    %result_55, %index_56 = control_merge %trueResult_53 : none, index
    %98 = join %result_55, %2#1, %1#1, %0#5, %0#3 : none, none, none, none, none
    %99 = constant %result_55 {value = 3 : index} : index
    %100 = arith.shli %95, %99 : index
    %101 = arith.addi %100, %97 : index
    %dataResult_57, %addressResults_58 = load [%101] %2#0, %result_55 : index, i32
    %102 = constant %result_55 {value = 3 : index} : index
    %103 = arith.shli %97, %102 : index
    %104 = arith.addi %103, %96 : index
    %dataResult_59, %addressResults_60 = load [%104] %1#0, %result_55 : index, i32
    %105 = arith.muli %90, %dataResult_57 : i32
    %106 = arith.muli %105, %dataResult_59 : i32
    %107 = constant %result_55 {value = 3 : index} : index
    %108 = arith.shli %95, %107 : index
    %109 = arith.addi %108, %96 : index
    %dataResult_61, %addressResults_62 = load [%109] %0#1, %result_55 : index, i32
    %110 = arith.addi %dataResult_61, %106 : i32
    %111 = constant %result_55 {value = 3 : index} : index
    %112 = arith.shli %95, %111 : index
    %113 = arith.addi %112, %96 : index
    %114 = join %result_55, %0#5 : none, none
    %dataResult_63, %addressResult_64 = store [%113] %110, %114 : index, i32
    %115 = arith.addi %97, %93 : index
    %116 = br %90 : i32
    %117 = br %91 : i32
    %118 = br %92 : index
    %119 = br %93 : index
    %120 = br %94 : index
    %121 = br %95 : index
    %122 = br %96 : index
    %123 = br %98 : none
    %124 = br %115 : index
    %125 = merge %falseResult_40 : i32
    %126 = merge %falseResult_42 : i32
    %127 = merge %falseResult_44 : index
    %128 = merge %falseResult_46 : index
    %129 = merge %falseResult_48 : index
    %130 = merge %falseResult_50 : index
    %131 = merge %falseResult_52 : index
    %result_65, %index_66 = control_merge %falseResult_54 : none, index
    %132 = arith.addi %131, %128 : index
    %133 = br %125 : i32
    %134 = br %126 : i32
    %135 = br %127 : index
    %136 = br %128 : index
    %137 = br %129 : index
    %138 = br %130 : index
    %139 = br %result_65 : none
    %140 = br %132 : index
    %141 = merge %falseResult_19 : i32
    %142 = merge %falseResult_21 : i32
    %143 = merge %falseResult_23 : index
    %144 = merge %falseResult_25 : index
    %145 = merge %falseResult_27 : index
    %146 = merge %falseResult_29 : index
    %result_67, %index_68 = control_merge %falseResult_31 : none, index
    %147 = arith.addi %146, %144 : index
    %148 = br %141 : i32
    %149 = br %142 : i32
    %150 = br %143 : index
    %151 = br %144 : index
    %152 = br %145 : index
    %153 = br %result_67 : none
    %154 = br %147 : index
    %result_69, %index_70 = control_merge %falseResult_11 : none, index
    return %result_69 : none
  }
}
