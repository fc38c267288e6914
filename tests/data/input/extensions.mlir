// RUN: opt
// What CIRCT's attributes cannot say.
handshake.func @buffers(%a: i8, %w: i100) {
  %p = buffer [2] seq %a {shakedown.initValues = [7], shakedown.kind = "pipe", shakedown.purpose = "slack"} : i8
  // CHECK: {shakedown.initValues = [7], shakedown.kind = "pipe", shakedown.purpose = "slack"}
  %b = buffer [1] seq %w {initValues = [36893488147419103232 : i100]} : i100
  // CHECK: {shakedown.initValues = [36893488147419103232 : i100]}
  %c = buffer [1] seq %w {initValues = [0xffffffffffffffff]} : i100
  // CHECK: {initValues = [-1]}
  return
}
// -----
handshake.func @memories(%m: memref<3x5xi8>, %unused: memref<2xi8>, %i: index, %j: index) {
  %e:2 = extmemory[ld = 1, st = 0] (%m : memref<3x5xi8>) (%i, %j) : (index, index) -> (i8, none)
  // CHECK: %0 = arith.constant 5 : index
  // CHECK: %1 = arith.muli %i, %0 : index
  // CHECK: %2 = arith.addi %1, %j : index
  // CHECK: (%m : memref<3x5xi8>) (%2)
  %r:2 = memory[ld = 1, st = 0] (%i) {shakedown.contents = dense<[[1, 2], [3, -1]]> : tensor<2x2xi8>} : memref<2x2xi8>, (index) -> (i8, none)
  // CHECK: shakedown.contents = dense<[1, 2, 3, 255]> : tensor<4xi8>} : memref<4xi8>
  sink %unused : memref<2xi8>
  return
}
// -----
handshake.func @"running sum"(%a: i8) -> i8 {
  // CHECK: handshake.func @"running sum"
  %x = shakedown.pipeline(%a) {latency = 0, period = 2.5} : (i8) -> i8 {
    shakedown.loop() {first = 0, last = 0, interval = 1}
    %valid = shakedown.valid() {port = 0} : i1
    %data = shakedown.data() {port = 0} : i8
    %ready = shakedown.ready() {port = 0} : i1
    %moves = shakedown.andi(%valid, %ready) : i1
    %sum = shakedown.register(%next, %moves) {reset = 3} : i8
    // CHECK: %sum = shakedown.register(%next, %moves) {reset = 3, stage = 0} : i8
    %next = shakedown.addi(%sum, %data) : i8
    shakedown.accept(%ready)
    shakedown.send(%valid, %next)
  }
  return %x : i8
}
