module {
  handshake.func @top(%arg0: memref<16xi13>, %arg1: i5, %arg2: none, ...) -> (i5, none) attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0", "out1"]} {
    %0:7 = extmemory[ld = 2, st = 3] (%arg0 : memref<16xi13>) (%dataResult, %addressResult, %dataResult_5, %addressResult_6, %dataResult_9, %addressResult_10, %addressResults, %addressResults_8) {id = 0 : i32} : (i13, index, i13, index, i13, index, index, index) -> (i13, i13, none, none, none, none, none)
    %1 = merge %arg1 : i5
    %2 = merge %arg2 : none
    %3 = arith.extui %1 : i5 to i13
    %4 = arith.extsi %1 : i5 to i13
    %5 = arith.maxui %3, %4 : i13
    %6 = constant %2 {value = 6 : i13} : i13
    %7 = arith.cmpi sge, %5, %6 : i13
    %8 = buffer [2] fifo %7 : i1
    %trueResult, %falseResult = cond_br %7, %1 : i5
    %trueResult_0, %falseResult_1 = cond_br %7, %2 : none
    %trueResult_2, %falseResult_3 = cond_br %7, %5 : i13
    %9 = merge %trueResult : i5
    %10 = merge %trueResult_2 : i13
    %result, %index = control_merge %trueResult_0 : none, index
    %11 = join %result, %0#2, %0#5, %0#3, %0#6 : none, none, none, none, none
    %12 = arith.index_cast %9 : i5 to index
    %13 = constant %result {value = 16 : index} : index
    %14 = arith.remui %12, %13 : index
    %dataResult, %addressResult = store [%14] %10, %result : index, i13
    %15 = arith.trunci %10 : i13 to i5
    %16 = arith.addi %9, %15 : i5
    %17 = arith.index_castui %10 : i13 to index
    %18 = constant %result {value = 16 : index} : index
    %19 = arith.remui %17, %18 : index
    %20 = join %result, %0#2 : none, none
    %dataResult_4, %addressResults = load [%19] %0#0, %20 : index, i13
    %21 = constant %result {value = 0 : index} : index
    %22 = join %result, %0#2, %0#5 : none, none, none
    %dataResult_5, %addressResult_6 = store [%21] %dataResult_4, %22 : index, i13
    %23 = arith.index_cast %16 : i5 to index
    %24 = constant %result {value = 15 : index} : index
    %25 = arith.andi %23, %24 : index
    %26 = join %result, %0#2, %0#3 : none, none, none
    %dataResult_7, %addressResults_8 = load [%25] %0#1, %26 : index, i13
    %27 = br %10 : i13
    %28 = br %11 : none
    %29 = mux %34 [%27, %falseResult_3] : index, i13
    %30 = mux %8 [%falseResult_1, %28] : i1, none
    %31 = join %30, %0#4 : none, none
    %32 = constant %30 {value = true} : i1
    %33 = arith.xori %8, %32 : i1
    %34 = arith.index_cast %33 : i1 to index
    %35 = arith.index_cast %29 : i13 to index
    %36 = constant %30 {value = 15 : index} : index
    %37 = arith.andi %35, %36 : index
    %38 = constant %30 {value = 3852 : i13} : i13
    %dataResult_9, %addressResult_10 = store [%37] %38, %30 : index, i13
    %39 = arith.trunci %29 : i13 to i5
    %40 = constant %30 {value = 6 : i5} : i5
    %41 = arith.maxsi %39, %40 : i5
    return %41, %31 : i5, none
  }
}
