module {
  handshake.func @top(%arg0: memref<24xi2>, %arg1: memref<32xi16>, %arg2: none, ...) -> (i16, none) attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0", "out1"]} {
    %0:6 = extmemory[ld = 2, st = 2] (%arg1 : memref<32xi16>) (%dataResult, %addressResult, %dataResult_53, %addressResult_54, %addressResults_30, %addressResults_32) {id = 1 : i32} : (i16, index, i16, index, index, index) -> (i16, i16, none, none, none, none)
    %1:9 = extmemory[ld = 3, st = 3] (%arg0 : memref<24xi2>) (%dataResult_17, %addressResult_18, %dataResult_57, %addressResult_58, %dataResult_59, %addressResult_60, %addressResults, %addressResults_56, %addressResults_66) {id = 0 : i32} : (i2, index, i2, index, i2, index, index, index, index) -> (i2, i2, i2, none, none, none, none, none, none)
    %2 = merge %arg2 : none
    %3 = constant %2 {value = -32768 : i16} : i16
    %4 = constant %2 {value = 7 : i16} : i16
    %5 = arith.cmpi sle, %3, %4 : i16
    %6 = buffer [2] fifo %5 : i1
    %trueResult, %falseResult = cond_br %5, %2 : none
    %result, %index = control_merge %trueResult : none, index
    %7 = join %result, %0#2 : none, none
    %8 = constant %result {value = -5306799202279670532 : index} : index
    %9 = constant %result {value = 4 : index} : index
    %10 = arith.remui %8, %9 : index
    %11 = constant %result {value = 0 : index} : index
    %12 = constant %result {value = 512 : i16} : i16
    %13 = constant %result {value = 3 : index} : index
    %14 = arith.shli %10, %13 : index
    %15 = arith.addi %14, %11 : index
    %dataResult, %addressResult = store [%15] %12, %result : index, i16
    %16 = constant %result {value = 0 : i4} : i4
    %17 = constant %result {value = 6727 : i16} : i16
    %18 = br %7 : none
    %19 = br %16 : i4
    %20 = br %17 : i16
    %result_0, %index_1 = control_merge %18 : none, index
    %21 = buffer [1] seq %27 {initValues = [0]} : i1
    %22 = mux %21 [%result_0, %133] : i1, none
    %23 = mux %index_1 [%19] : index, i4
    %24 = mux %21 [%23, %132] : i1, i4
    %25 = mux %index_1 [%20] : index, i16
    %26 = mux %21 [%25, %134] : i1, i16
    %27 = merge %77 : i1
    %28 = constant %22 {value = 7 : i4} : i4
    %29 = arith.trunci %26 : i16 to i2
    %30 = br %24 : i4
    %31 = br %26 : i16
    %32 = br %22 : none
    %33 = br %28 : i4
    %34 = br %29 : i2
    %35 = mux %index_3 [%61, %33] : index, i4
    %36 = mux %index_3 [%65, %34] : index, i2
    %37 = mux %index_3 [%62, %30] : index, i4
    %38 = mux %index_3 [%63, %31] : index, i16
    %result_2, %index_3 = control_merge %64, %32 : none, index
    %39 = arith.trunci %35 : i4 to i2
    %40 = arith.xori %36, %39 : i2
    %41 = constant %result_2 {value = 0 : i4} : i4
    %42 = arith.cmpi sgt, %35, %41 : i4
    %43 = constant %result_2 {value = 1 : i2} : i2
    %44 = arith.cmpi ult, %36, %43 : i2
    %45 = constant %result_2 {value = -2 : i2} : i2
    %46 = arith.cmpi sle, %36, %45 : i2
    %47 = arith.ori %44, %46 : i1
    %48 = arith.andi %42, %47 : i1
    %49 = constant %result_2 {value = 1 : i4} : i4
    %50 = arith.subi %35, %49 : i4
    %trueResult_4, %falseResult_5 = cond_br %48, %37 : i4
    %trueResult_6, %falseResult_7 = cond_br %48, %38 : i16
    %trueResult_8, %falseResult_9 = cond_br %48, %result_2 : none
    %trueResult_10, %falseResult_11 = cond_br %48, %40 : i2
    %trueResult_12, %falseResult_13 = cond_br %48, %50 : i4
    %51 = merge %trueResult_12 : i4
    %52 = merge %trueResult_10 : i2
    %53 = merge %trueResult_4 : i4
    %54 = merge %trueResult_6 : i16
    %result_14, %index_15 = control_merge %trueResult_8 : none, index
    %55 = join %result_14, %1#6, %1#3 : none, none, none
    %56 = constant %result_14 {value = 3 : index} : index
    %dataResult_16, %addressResults = load [%56] %1#0, %result_14 : index, i2
    %57 = arith.index_cast %dataResult_16 : i2 to index
    %58 = constant %result_14 {value = 15 : index} : index
    %59 = arith.andi %57, %58 : index
    %60 = join %result_14, %1#6 : none, none
    %dataResult_17, %addressResult_18 = store [%59] %52, %60 : index, i2
    %61 = br %51 : i4
    %62 = br %53 : i4
    %63 = br %54 : i16
    %64 = br %55 : none
    %65 = br %dataResult_16 : i2
    %66 = merge %falseResult_5 : i4
    %67 = merge %falseResult_7 : i16
    %68 = merge %falseResult_11 : i2
    %69 = merge %falseResult_13 : i4
    %result_19, %index_20 = control_merge %falseResult_9 : none, index
    %70 = arith.extui %66 : i4 to i16
    %71 = arith.addi %67, %70 : i16
    %72 = arith.extsi %69 : i4 to i16
    %73 = arith.xori %71, %72 : i16
    %74 = arith.extsi %68 : i2 to i16
    %75 = arith.xori %73, %74 : i16
    %76 = constant %result_19 {value = 0 : i4} : i4
    %77 = arith.cmpi sgt, %66, %76 : i4
    %78 = constant %result_19 {value = 1 : i4} : i4
    %79 = arith.subi %66, %78 : i4
    %trueResult_21, %falseResult_22 = cond_br %77, %result_19 : none
    %trueResult_23, %falseResult_24 = cond_br %77, %75 : i16
    %trueResult_25, %falseResult_26 = cond_br %77, %79 : i4
    %80 = merge %trueResult_25 : i4
    %81 = merge %trueResult_23 : i16
    %result_27, %index_28 = control_merge %trueResult_21 : none, index
    %82 = join %result_27, %0#4, %0#5 : none, none, none
    %83 = constant %result_27 {value = 2 : index} : index
    %84 = constant %result_27 {value = 0 : index} : index
    %85 = constant %result_27 {value = 3 : index} : index
    %86 = arith.shli %83, %85 : index
    %87 = arith.addi %86, %84 : index
    %dataResult_29, %addressResults_30 = load [%87] %0#0, %result_27 : index, i16
    %88 = constant %result_27 {value = 3 : index} : index
    %89 = constant %result_27 {value = 0 : index} : index
    %90 = constant %result_27 {value = 3 : index} : index
    %91 = arith.shli %88, %90 : index
    %92 = arith.addi %91, %89 : index
    %dataResult_31, %addressResults_32 = load [%92] %0#1, %result_27 : index, i16
    %93 = arith.trunci %dataResult_29 : i16 to i2
    %94 = constant %result_27 {value = 1 : i2} : i2
    %95 = arith.cmpi ule, %93, %94 : i2
    %trueResult_33, %falseResult_34 = cond_br %95, %80 : i4
    %trueResult_35, %falseResult_36 = cond_br %95, %81 : i16
    %trueResult_37, %falseResult_38 = cond_br %95, %82 : none
    %trueResult_39, %falseResult_40 = cond_br %95, %dataResult_29 : i16
    %trueResult_41, %falseResult_42 = cond_br %95, %dataResult_31 : i16
    %96 = merge %trueResult_33 : i4
    %97 = merge %trueResult_35 : i16
    %98 = merge %trueResult_39 : i16
    %99 = merge %trueResult_41 : i16
    %result_43, %index_44 = control_merge %trueResult_37 : none, index
    %100 = arith.minui %98, %99 : i16
    %101 = arith.trunci %100 : i16 to i5
    %102 = br %96 : i4
    %103 = br %97 : i16
    %104 = br %98 : i16
    %105 = br %result_43 : none
    %106 = br %101 : i5
    %107 = merge %falseResult_34 : i4
    %108 = merge %falseResult_36 : i16
    %109 = merge %falseResult_42 : i16
    %result_45, %index_46 = control_merge %falseResult_38 : none, index
    %110 = arith.extsi %107 : i4 to i5
    %111 = br %107 : i4
    %112 = br %108 : i16
    %113 = br %109 : i16
    %114 = br %result_45 : none
    %115 = br %110 : i5
    %116 = mux %index_48 [%113, %104] : index, i16
    %117 = mux %index_48 [%115, %106] : index, i5
    %118 = mux %index_48 [%111, %102] : index, i4
    %119 = mux %index_48 [%112, %103] : index, i16
    %result_47, %index_48 = control_merge %114, %105 : none, index
    %120 = br %116 : i16
    %121 = br %117 : i5
    %122 = br %118 : i4
    %123 = br %119 : i16
    %124 = br %result_47 : none
    %125 = merge %122 : i4
    %126 = merge %123 : i16
    %127 = merge %120 : i16
    %128 = merge %121 : i5
    %result_49, %index_50 = control_merge %124 : none, index
    %129 = arith.xori %127, %126 : i16
    %130 = arith.extsi %128 : i5 to i16
    %131 = arith.xori %129, %130 : i16
    %132 = br %125 : i4
    %133 = br %result_49 : none
    %134 = br %131 : i16
    %135 = merge %falseResult_24 : i16
    %136 = merge %falseResult_26 : i4
    %result_51, %index_52 = control_merge %falseResult_22 : none, index
    %137 = join %result_51, %1#7, %1#4, %1#5, %0#3 : none, none, none, none, none
    %138 = arith.index_cast %135 : i16 to index
    %139 = constant %result_51 {value = 3 : index} : index
    %140 = arith.andi %138, %139 : index
    %141 = constant %result_51 {value = 1 : index} : index
    %142 = constant %result_51 {value = 3 : index} : index
    %143 = arith.shli %140, %142 : index
    %144 = arith.addi %143, %141 : index
    %dataResult_53, %addressResult_54 = store [%144] %135, %result_51 : index, i16
    %145 = constant %result_51 {value = 3 : index} : index
    %dataResult_55, %addressResults_56 = load [%145] %1#1, %result_51 : index, i2
    %146 = arith.trunci %136 : i4 to i2
    %147 = arith.addi %dataResult_55, %146 : i2
    %148 = constant %result_51 {value = 0 : index} : index
    %149 = join %result_51, %1#7 : none, none
    %dataResult_57, %addressResult_58 = store [%148] %147, %149 : index, i2
    %150 = arith.index_cast %dataResult_55 : i2 to index
    %151 = constant %result_51 {value = 15 : index} : index
    %152 = arith.andi %150, %151 : index
    %153 = join %result_51, %1#7, %1#4 : none, none, none
    %dataResult_59, %addressResult_60 = store [%152] %dataResult_55, %153 : index, i2
    %154 = constant %result_51 {value = -16 : i5} : i5
    %155 = br %137 : none
    %156 = br %154 : i5
    %result_61, %index_62 = control_merge %falseResult : none, index
    %157 = constant %result_61 {value = 1 : i2} : i2
    %158 = constant %result_61 {value = -1 : i2} : i2
    %159 = arith.subi %157, %158 : i2
    %160 = constant %result_61 {value = 2 : i5} : i5
    %161 = arith.extsi %159 : i2 to i5
    %162 = arith.cmpi sge, %159, %159 : i2
    %163 = constant %result_61 {value = 5 : i5} : i5
    %164 = arith.extui %159 : i2 to i5
    %165 = arith.addi %163, %164 : i5
    %166 = constant %result_61 {value = -1 : i5} : i5
    %167 = arith.muli %165, %166 : i5
    %168 = arith.xori %165, %167 : i5
    %169 = br %result_61 : none
    %170 = br %168 : i5
    %171 = mux %173 [%170, %156] : index, i5
    %172 = mux %6 [%169, %155] : i1, none
    %173 = arith.index_cast %6 : i1 to index
    %174 = br %171 : i5
    %175 = br %172 : none
    %176 = merge %174 : i5
    %result_63, %index_64 = control_merge %175 : none, index
    %177 = join %result_63, %1#8 : none, none
    %178 = constant %result_63 {value = 3 : index} : index
    %dataResult_65, %addressResults_66 = load [%178] %1#2, %result_63 : index, i2
    %179 = arith.extsi %176 : i5 to i16
    %180 = arith.extsi %dataResult_65 : i2 to i16
    %181 = arith.addi %179, %180 : i16
    return %181, %177 : i16, none
  }
}
