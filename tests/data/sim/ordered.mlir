// RUN: sim --runs 8 --json
// One token at a time is between the branch and the merge, so they do not race.
handshake.func @top(%c: i1, %a: i8) -> i8 {
  %turn = buffer [1] seq %left {initValues = [0]} : none
  %next, %spent = sync %a, %turn : i8, none
  %t, %f = cond_br %c, %next : i8
  %slow = buffer [5] seq %t : i8
  %x = merge %slow, %f : i8
  %left = join %x : i8
  return %x : i8
}
// CHECK: "passed":true
// CHECK: "warnings":[]
// -----
// A race between tokens without data changes nothing.
handshake.func @top(%a: none, %b: none) -> none {
  %x = merge %a, %b : none
  return %x : none
}
// CHECK: "passed":true
// CHECK: "warnings":[]
// -----
// Unordered accesses to different elements do not race.
handshake.func @top(%v: i8, %go: none) -> i8 {
  %m:3 = memory[ld = 1, st = 1] (%d, %to, %from) : memref<4xi8>, (i8, index, index) -> (i8, none, none)
  %i = arith.constant 2 : index
  %j = arith.constant 3 : index
  %d, %to = store [%i] %v, %go : index, i8
  %x, %from = load [%j] %m#0, %go : index, i8
  return %x : i8
}
// CHECK: "passed":true
// CHECK: "warnings":[]
// -----
// A select stays in range, through a buffer and a cast.
handshake.func @top(%s: i8, %a: i8, %b: i8, %c: i8) -> i8 {
  %late = buffer [1] seq %s : i8
  %select = arith.index_castui %late : i8 to index
  %x = mux %select [%a, %b, %c] : index, i8
  return %x : i8
}
// CHECK: "passed":true
// CHECK: "set_aside":0
// -----
// When the inputs differ in length the fork blocks, and `out0` gets fewer tokens than `a` has.
handshake.func @top(%a: i8, %b: i8) -> (i8, i8) {
  %x = arith.addi %a, %b : i8
  return %a, %x : i8, i8
}
// CHECK: "passed":true
// CHECK: "set_aside":0
// -----
// A counter that runs freely is only as fast as its user.
handshake.func @top(%a: i8) -> i8 {
  %count = buffer [1] seq %next {initValues = [0]} : i8
  %one = arith.constant 1 : i8
  %next = arith.addi %count, %one : i8
  %x = arith.xori %a, %count : i8
  return %x : i8
}
// CHECK: "passed":true
// CHECK: "set_aside":0
// -----
// Many start tokens race into the ring and jam it; one alone does not.
handshake.func @top(%start: none, %a: i8) -> i8 {
  %next = merge %start, %turned : none
  %turn = buffer [1] seq %next : none
  %x, %turned = sync %a, %turn : i8, none
  return %x : i8
}
// CHECK: "passed":true
