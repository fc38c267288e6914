module {
  handshake.func @top(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: none, ...) -> (i32, none) attributes {argNames = ["in0", "in1", "in2", "in3"], resNames = ["out0", "out1"]} {
    %0 = merge %arg0 : i32
    %1 = merge %arg1 : i32
    %2 = merge %arg2 : i32
    %3 = merge %arg3 : none
    %4 = constant %3 {value = 0 : index} : index
    %5 = constant %3 {value = 1 : index} : index
    %6 = constant %3 {value = 8 : index} : index
    %7 = constant %3 {value = 0 : i32} : i32
    %8 = constant %3 {value = 1 : i32} : i32
    %9 = constant %3 {value = 7 : i32} : i32
    %10 = arith.andi %0, %9 : i32
    %11 = arith.index_cast %10 : i32 to index
    %12 = br %1 : i32
    %13 = br %2 : i32
    %14 = br %3 : none
    %15 = br %4 : index
    %16 = br %5 : index
    %17 = br %11 : index
    %result, %index = control_merge %14 : none, index
    %18 = buffer [1] seq %30 {initValues = [0]} : i1
    %19 = mux %18 [%result, %42] : i1, none
    %20 = mux %index [%15] : index, index
    %21 = mux %18 [%20, %44] : i1, index
    %22 = mux %index [%12] : index, i32
    %23 = mux %18 [%22, %41] : i1, i32
    %24 = mux %index [%13] : index, i32
    %25 = mux %18 [%24, %43] : i1, i32
    %26 = mux %index [%16] : index, index
    %27 = mux %18 [%26, %39] : i1, index
    %28 = mux %index [%17] : index, index
    %29 = mux %18 [%28, %40] : i1, index
    %30 = merge %31 : i1
    %31 = arith.cmpi slt, %21, %29 : index
    %trueResult, %falseResult = cond_br %31, %21 : index
    %trueResult_0, %falseResult_1 = cond_br %31, %23 : i32
    %trueResult_2, %falseResult_3 = cond_br %31, %25 : i32
    %trueResult_4, %falseResult_5 = cond_br %31, %27 : index
    %trueResult_6, %falseResult_7 = cond_br %31, %29 : index
    %trueResult_8, %falseResult_9 = cond_br %31, %19 : none
    %32 = merge %trueResult_4 : index
    %33 = merge %trueResult_6 : index
    %34 = merge %trueResult : index
    %35 = merge %trueResult_0 : i32
    %36 = merge %trueResult_2 : i32
    %result_10, %index_11 = control_merge %trueResult_8 : none, index
    %37 = arith.addi %35, %36 : i32
    %38 = arith.addi %34, %32 : index
    %39 = br %32 : index
    %40 = br %33 : index
    %41 = br %36 : i32
    %42 = br %result_10 : none
    %43 = br %37 : i32
    %44 = br %38 : index
    %45 = merge %falseResult_1 : i32
    %result_12, %index_13 = control_merge %falseResult_9 : none, index
    return %45, %result_12 : i32, none
  }
}
