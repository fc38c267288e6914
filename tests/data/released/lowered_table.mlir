// From the first release: opt --passes lower-kernels,insert-buffers --buffers all
handshake.func @weigh(%in0: i8, %in1: i8, %in2: none, ...) -> (i16, none)
    attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0", "out1"]} {
  %out0, %out1, %weights_address = shakedown.pipeline(%in0_1, %in1_1, %in2_1, %weights_loaded_1) {latency = 2, period = 7.100} : (i8, i8, none, i8) -> (i16, none, i5) {
    shakedown.loop() {first = 0, last = 2, interval = 1}
    %2 = shakedown.constant() {value = 1, stage = 0} : i1
    %3 = shakedown.constant() {value = 0, stage = 0} : i2
    %at = shakedown.data() {port = 0, stage = 0} : i8
    %i = shakedown.trunci(%at) {stage = 0} : i5
    %x = shakedown.data() {port = 1, stage = 0} : i8
    %x_1 = shakedown.register(%x, %accept_1) {stage = 1} : i8
    %x_2 = shakedown.register(%x_1, %accept) {stage = 2} : i8
    %4 = shakedown.extsi(%x_2) {stage = 2} : i14
    %weight = shakedown.data() {port = 3, stage = 1} : i8
    %weight_1 = shakedown.register(%weight, %accept) {stage = 2} : i8
    %5 = shakedown.extsi(%weight_1) {stage = 2} : i14
    %product = shakedown.muli(%4, %5) {stage = 2} : i14
    %scaled = shakedown.concat(%product, %3) {stage = 2} : i16
    %valid = shakedown.register(%done, %accept) {reset = 0, stage = 2} : i1
    %valid_1 = shakedown.register(%done_1, %accept_1) {reset = 0, stage = 1} : i1
    %6 = shakedown.ready() {port = 0, stage = 2} : i1
    %sent = shakedown.register(%17, %2) {reset = 0, stage = 2} : i1
    %7 = shakedown.xori(%sent, %2) {stage = 2} : i1
    %offer = shakedown.andi(%valid, %7) {stage = 2} : i1
    %8 = shakedown.andi(%offer, %6) {stage = 2} : i1
    %9 = shakedown.ori(%sent, %6) {stage = 2} : i1
    %10 = shakedown.ready() {port = 1, stage = 2} : i1
    %sent_1 = shakedown.register(%19, %2) {reset = 0, stage = 2} : i1
    %11 = shakedown.xori(%sent_1, %2) {stage = 2} : i1
    %offer_1 = shakedown.andi(%valid, %11) {stage = 2} : i1
    %12 = shakedown.andi(%offer_1, %10) {stage = 2} : i1
    %13 = shakedown.ori(%sent_1, %10) {stage = 2} : i1
    %14 = shakedown.andi(%valid, %9) {stage = 2} : i1
    %fire = shakedown.andi(%14, %13) {stage = 2} : i1
    %15 = shakedown.ori(%sent, %8) {stage = 2} : i1
    %16 = shakedown.xori(%fire, %2) {stage = 2} : i1
    %17 = shakedown.andi(%15, %16) {stage = 2} : i1
    %18 = shakedown.ori(%sent_1, %12) {stage = 2} : i1
    %19 = shakedown.andi(%18, %16) {stage = 2} : i1
    %20 = shakedown.xori(%valid, %2) {stage = 2} : i1
    %accept = shakedown.ori(%20, %fire) {stage = 2} : i1
    %21 = shakedown.valid() {port = 3, stage = 1} : i1
    %done = shakedown.andi(%valid_1, %21) {stage = 1} : i1
    %fire_1 = shakedown.andi(%done, %accept) {stage = 1} : i1
    %22 = shakedown.xori(%valid_1, %2) {stage = 1} : i1
    %accept_1 = shakedown.ori(%22, %fire_1) {stage = 1} : i1
    %23 = shakedown.valid() {port = 0, stage = 0} : i1
    %24 = shakedown.valid() {port = 1, stage = 0} : i1
    %25 = shakedown.valid() {port = 2, stage = 0} : i1
    %26 = shakedown.andi(%23, %24) {stage = 0} : i1
    %supplied = shakedown.andi(%26, %25) {stage = 0} : i1
    %27 = shakedown.ready() {port = 2, stage = 0} : i1
    %sent_2 = shakedown.register(%33, %2) {reset = 0, stage = 0} : i1
    %28 = shakedown.xori(%sent_2, %2) {stage = 0} : i1
    %offer_2 = shakedown.andi(%supplied, %28) {stage = 0} : i1
    %29 = shakedown.andi(%offer_2, %27) {stage = 0} : i1
    %30 = shakedown.ori(%sent_2, %27) {stage = 0} : i1
    %done_1 = shakedown.andi(%supplied, %30) {stage = 0} : i1
    %fire_2 = shakedown.andi(%done_1, %accept_1) {stage = 0} : i1
    %31 = shakedown.ori(%sent_2, %29) {stage = 0} : i1
    %32 = shakedown.xori(%fire_2, %2) {stage = 0} : i1
    %33 = shakedown.andi(%31, %32) {stage = 0} : i1
    shakedown.accept(%fire_2)
    shakedown.accept(%fire_2)
    shakedown.accept(%fire_2)
    shakedown.accept(%fire_1)
    shakedown.send(%offer, %scaled)
    shakedown.send(%offer_1)
    shakedown.send(%offer_2, %i)
  }
  %weights_loaded, %0 = memory[ld = 1, st = 0] (%weights_address_1) {id = 0 : i32, lsq = false, shakedown.contents = dense<[3, 255, 4, 255, 5, 247, 2, 250, 5, 253, 5, 248, 9, 249, 9, 253, 2, 253, 8, 0]> : tensor<20xi8>} : memref<20xi8>, (i5) -> (i8, none)
  sink %1 : none
  %in0_1 = buffer [1] seq %in0 {shakedown.purpose = "every-channel"} : i8
  %in1_1 = buffer [1] seq %in1 {shakedown.purpose = "every-channel"} : i8
  %in2_1 = buffer [1] seq %in2 {shakedown.purpose = "every-channel"} : none
  %out0_1 = buffer [1] seq %out0 {shakedown.purpose = "every-channel"} : i16
  %out1_1 = buffer [1] seq %out1 {shakedown.purpose = "every-channel"} : none
  %weights_address_1 = buffer [1] seq %weights_address {shakedown.purpose = "every-channel"} : i5
  %weights_loaded_1 = buffer [1] seq %weights_loaded {shakedown.purpose = "every-channel"} : i8
  %1 = buffer [1] seq %0 {shakedown.purpose = "every-channel"} : none
  return %out0_1, %out1_1 : i16, none
}
