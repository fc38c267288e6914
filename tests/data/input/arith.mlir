// RUN: opt
handshake.func @casts(%a: i8, %i: index, %w: i100, %l: i64) {
  %b = arith.extui %a nneg : i8 to i9
  // CHECK: %b = arith.extui %a : i8 to i9
  %c = arith.trunci %a overflow<nsw, nuw> : i8 to i1
  // CHECK: %c = arith.trunci %a : i8 to i1
  %d = arith.index_cast %a : i8 to index
  // CHECK: %d = arith.index_cast %a : i8 to index
  %e = arith.index_castui %i : index to i100
  // CHECK: %e = arith.index_castui %i : index to i100
  %f = arith.index_castui %w : i100 to index
  // CHECK: %f = arith.index_cast %w : i100 to index
  %g = arith.bitcast %l : i64 to i64
  // CHECK: %g = arith.bitcast %l : i64 to i64
  %h = arith.divsi %a, %a exact : i8
  // CHECK: %h = arith.divsi %a, %a : i8
  %t = arith.constant true
  // CHECK: %t = arith.constant true
  %k = arith.constant 0xfffffffffffffffffffffffff : i100
  // CHECK: %k = arith.constant -1 : i100
  return
}
// -----
handshake.func @extended(%a: i8, %b: i8) {
  %sum, %carry = arith.addui_extended %a, %b : i8, i1
  // CHECK: %sum = arith.addi %a, %b : i8
  // CHECK: %carry = arith.cmpi ult, %sum, %a : i8
  %low, %high = arith.mulsi_extended %a, %b : i8
  // CHECK: %0 = arith.extsi %a : i8 to i16
  // CHECK: %2 = arith.muli %0, %1 : i16
  // CHECK: %low = arith.trunci %2 : i16 to i8
  // CHECK: %high = comb.extract %2 from 8 : (i16) -> i8
  return
}
// -----
handshake.func @conditions(%c: i1, %a: i8, %b: i8) -> (i8, index) {
  %select = arith.index_cast %c : i1 to index
  // CHECK: %select = arith.index_castui %c : i1 to index
  %held = buffer [2] fifo %select : index
  %x = mux %held [%a, %b] : index, i8
  %seen = arith.index_cast %c : i1 to index
  // CHECK: %seen = arith.index_cast %c : i1 to index
  %y = mux %seen [%a, %b] : index, i8
  return %x, %seen : i8, index
}
