module {
  handshake.func @top(%arg0: memref<24xi32>, %arg1: index, %arg2: none, ...) -> none attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0"]} {
    %0:12 = extmemory[ld = 5, st = 2] (%arg0 : memref<24xi32>) (%dataResult_4, %addressResult, %dataResult_9, %addressResult_10, %addressResults, %addressResults_3, %addressResults_6, %addressResults_12, %addressResults_16) {id = 0 : i32} : (i32, index, i32, index, index, index, index, index, index) -> (i32, i32, i32, i32, i32, none, none, none, none, none, none, none)
    %1 = merge %arg1 : index
    %2 = merge %arg2 : none
    %3 = arith.cmpi eq, %1, %1 : index
    %4 = buffer [2] fifo %3 : i1
    %trueResult, %falseResult = cond_br %3, %1 : index
    %trueResult_0, %falseResult_1 = cond_br %3, %2 : none
    %5 = merge %trueResult : index
    %result, %index = control_merge %trueResult_0 : none, index
    %6 = join %result, %0#7, %0#8, %0#5, %0#9 : none, none, none, none, none
    %7 = constant %result {value = 23 : index} : index
    %8 = arith.minui %5, %7 : index
    %dataResult, %addressResults = load [%8] %0#0, %result : index, i32
    %9 = constant %result {value = 0 : index} : index
    %dataResult_2, %addressResults_3 = load [%9] %0#1, %result : index, i32
    %10 = constant %result {value = 5 : index} : index
    %11 = arith.index_cast %5 : index to i1
    %12 = arith.select %11, %5, %10 : index
    %13 = constant %result {value = 15 : index} : index
    %14 = arith.andi %12, %13 : index
    %15 = arith.index_cast %12 : index to i32
    %16 = join %result, %0#7, %0#8 : none, none, none
    %dataResult_4, %addressResult = store [%14] %15, %16 : index, i32
    %17 = constant %result {value = 15 : index} : index
    %18 = arith.andi %12, %17 : index
    %19 = join %result, %0#5 : none, none
    %dataResult_5, %addressResults_6 = load [%18] %0#2, %19 : index, i32
    %20 = arith.index_castui %dataResult : i32 to index
    %21 = arith.index_cast %dataResult_5 : i32 to index
    %22 = arith.addi %20, %21 : index
    %23 = br %5 : index
    %24 = br %6 : none
    %25 = br %22 : index
    %26 = merge %falseResult : index
    %result_7, %index_8 = control_merge %falseResult_1 : none, index
    %27 = join %result_7, %0#6, %0#10 : none, none, none
    %28 = constant %result_7 {value = 0 : index} : index
    %29 = arith.index_castui %26 : index to i32
    %dataResult_9, %addressResult_10 = store [%28] %29, %result_7 : index, i32
    %30 = arith.index_castui %26 : index to i32
    %31 = arith.index_cast %26 : index to i32
    %32 = arith.muli %30, %31 : i32
    %33 = constant %result_7 {value = 0 : index} : index
    %34 = join %result_7, %0#6 : none, none
    %dataResult_11, %addressResults_12 = load [%33] %0#3, %34 : index, i32
    %35 = arith.index_castui %32 : i32 to index
    %36 = arith.index_cast %dataResult_11 : i32 to index
    %37 = arith.addi %26, %36 : index
    %38 = br %27 : none
    %39 = br %35 : index
    %40 = br %37 : index
    %41 = mux %44 [%39, %25] : index, index
    %42 = mux %44 [%40, %23] : index, index
    %43 = mux %4 [%38, %24] : i1, none
    %44 = arith.index_cast %4 : i1 to index
    %45 = br %41 : index
    %46 = br %42 : index
    %47 = br %43 : none
    %48 = merge %45 : index
    %49 = merge %46 : index
    %result_13, %index_14 = control_merge %47 : none, index
    %50 = join %result_13, %0#11 : none, none
    %51 = constant %result_13 {value = 15 : index} : index
    %52 = arith.andi %49, %51 : index
    %dataResult_15, %addressResults_16 = load [%52] %0#4, %result_13 : index, i32
    %53 = arith.index_cast %48 : index to i32
    %54 = constant %result_13 {value = -485373168 : i32} : i32
    %55 = constant %result_13 {value = 31 : i32} : i32
    %56 = arith.andi %54, %55 : i32
    %57 = arith.shli %53, %56 : i32
    return %50 : none
  }
}
