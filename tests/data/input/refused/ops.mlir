// RUN: opt
// One run reports all of these.
handshake.func @f(%a: i8, %b: i9, %c: i1, %go: none, %i: index, %m: memref<4xi8>) {
  %0 = mux %c [%a, %a, %a] : i1, i8 // error: needs at least 2 bits for 3 inputs
  %1:2 = control_merge %a, %a, %a : i8, i1 // error: needs at least 2 bits for 3 inputs
  %2 = mux %go [%a] : none, i8 // error: needs an integer as operand 0
  %3 = "handshake.merge"(%a, %b) : (i8, i9) -> i8 // error: needs `i8` as operand 1, but has `i9`
  %4 = "handshake.merge"() : () -> i8 // error: needs at least 1 operand
  %5:2 = "handshake.cond_br"(%a, %a) : (i8, i8) -> (i8, i8) // error: needs `i1` as operand 0
  %6:2 = "handshake.fork"(%a) : (i8) -> (i8, i9) // error: needs `i8` as result 1
  %7 = "handshake.pack"(%a) : (i8) -> i8 // error: needs a tuple as result 0
  %8 = constant %go {value = 256 : i8} : i8 // error: does not fit in 8 bits
  %9 = constant %go {value = 1 : i9} : i8 // error: has a value of type `i9` for `i8`
  %10 = constant %go : i8 // error: needs the attribute `value`
  %11 = buffer [0] seq %a : i8 // error: needs from 1 to
  %12 = buffer [2] seq %a {initValues = [1]} : i8 // error: needs 2 values in `initValues`
  %13 = buffer [1] fifo %a {initValues = [1]} : i8 // error: only if it is `seq`
  %14 = buffer [1] seq %a {initValues = [300]} : i8 // error: does not fit in 8 bits
  %15 = arith.extui %b : i9 to i8 // error: cannot cast `i9` to `i8`
  %16 = arith.addi %go, %go : none // error: needs integers
  %17 = "arith.addi"(%a, %b) : (i8, i9) -> i8 // error: needs one type
  %18 = "arith.cmpi"(%a, %a) {predicate = 10} : (i8, i8) -> i1 // error: cannot have `predicate = 10`
  %19 = comb.extract %a from 7 : (i8) -> i2 // error: needs bits that its operand has
  %20 = "hw.struct_extract"(%a) {fieldIndex = 0} : (i8) -> i8 // error: finds no struct field 0
  %21:2 = memory[ld = 2, st = 0] (%i) : memref<4xi8>, (index) -> (i8, none) // error: with 2 loads and 0 stores needs 2 operands
  %22:2 = memory[ld = 1, st = 0] (%i) : memref<4xi8>, (index) -> (i9, none) // error: needs `i8` as result 0
  memory[ld = 0, st = 0] () : memref<99999999xi8>, () -> () // error: a memory inside the design has at most
  extmemory[ld = 0, st = 0] (%m : memref<4xi8>) () : () -> ()
  extmemory[ld = 0, st = 0] (%m : memref<4xi8>) () : () -> () // error: more than one `extmemory`
  %23 = load [] %a, %go : i8 // error: needs at least 3 operands
  return
}
// -----
handshake.func @f(%go: none) {
  %early = shakedown.pipeline() {latency = 0, period = 1.0} : () -> none { // error: waits for a ready
    %ready = shakedown.ready() {port = 0} : i1
    shakedown.send(%ready)
  }
  shakedown.pipeline(%go) {latency = 0, period = 1.0} : (none) -> () {
    %ring = shakedown.andi(%ring, %ring) : i1 // error: comes before its operand
    %data = shakedown.data() {port = 0} : i8 // error: does not fit what drives it
    shakedown.accept(%ring)
  }
  return
}
