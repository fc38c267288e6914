// From the first release: opt --passes lower-kernels,materialize,insert-buffers
handshake.func @exchange(%in0: i8, %in1: i8, %in2: none, ...) -> (i8, none)
    attributes {argNames = ["in0", "in1", "in2"], resNames = ["out0", "out1"]} {
  %out0, %out1, %last_address, %last_address_1, %last_stored = shakedown.pipeline(%in0, %in1, %in2, %last_loaded, %last_done) {latency = 3, period = 7.650} : (i8, i8, none, i8, none) -> (i8, none, i8, i8, i8) {
    shakedown.loop() {first = 0, last = 3, interval = 1}
    %1 = shakedown.constant() {value = 1, stage = 0} : i1
    %a = shakedown.data() {port = 0, stage = 0} : i8
    %b = shakedown.data() {port = 1, stage = 0} : i8
    %old = shakedown.data() {port = 3, stage = 1} : i8
    %valid = shakedown.register(%done, %accept) {reset = 0, stage = 3} : i1
    %valid_1 = shakedown.register(%done_1, %accept_1) {reset = 0, stage = 2} : i1
    %valid_2 = shakedown.register(%done_2, %accept_2) {reset = 0, stage = 1} : i1
    %2 = shakedown.valid() {port = 4, stage = 3} : i1
    %supplied = shakedown.andi(%valid, %2) {stage = 3} : i1
    %3 = shakedown.ready() {port = 0, stage = 3} : i1
    %sent = shakedown.register(%14, %1) {reset = 0, stage = 3} : i1
    %4 = shakedown.xori(%sent, %1) {stage = 3} : i1
    %offer = shakedown.andi(%supplied, %4) {stage = 3} : i1
    %5 = shakedown.andi(%offer, %3) {stage = 3} : i1
    %6 = shakedown.ori(%sent, %3) {stage = 3} : i1
    %old_1 = shakedown.register(%old, %accept_1) {stage = 2} : i8
    %old_2 = shakedown.register(%old_1, %accept) {stage = 3} : i8
    %7 = shakedown.ready() {port = 1, stage = 3} : i1
    %sent_1 = shakedown.register(%16, %1) {reset = 0, stage = 3} : i1
    %8 = shakedown.xori(%sent_1, %1) {stage = 3} : i1
    %offer_1 = shakedown.andi(%supplied, %8) {stage = 3} : i1
    %9 = shakedown.andi(%offer_1, %7) {stage = 3} : i1
    %10 = shakedown.ori(%sent_1, %7) {stage = 3} : i1
    %11 = shakedown.andi(%supplied, %6) {stage = 3} : i1
    %fire = shakedown.andi(%11, %10) {stage = 3} : i1
    %12 = shakedown.ori(%sent, %5) {stage = 3} : i1
    %13 = shakedown.xori(%fire, %1) {stage = 3} : i1
    %14 = shakedown.andi(%12, %13) {stage = 3} : i1
    %15 = shakedown.ori(%sent_1, %9) {stage = 3} : i1
    %16 = shakedown.andi(%15, %13) {stage = 3} : i1
    %17 = shakedown.xori(%valid, %1) {stage = 3} : i1
    %accept = shakedown.ori(%17, %fire) {stage = 3} : i1
    %18 = shakedown.ready() {port = 3, stage = 2} : i1
    %sent_2 = shakedown.register(%29, %1) {reset = 0, stage = 2} : i1
    %19 = shakedown.xori(%sent_2, %1) {stage = 2} : i1
    %offer_2 = shakedown.andi(%valid_1, %19) {stage = 2} : i1
    %20 = shakedown.andi(%offer_2, %18) {stage = 2} : i1
    %21 = shakedown.ori(%sent_2, %18) {stage = 2} : i1
    %a_1 = shakedown.register(%a, %accept_2) {stage = 1} : i8
    %a_2 = shakedown.register(%a_1, %accept_1) {stage = 2} : i8
    %22 = shakedown.ready() {port = 4, stage = 2} : i1
    %sent_3 = shakedown.register(%31, %1) {reset = 0, stage = 2} : i1
    %23 = shakedown.xori(%sent_3, %1) {stage = 2} : i1
    %offer_3 = shakedown.andi(%valid_1, %23) {stage = 2} : i1
    %24 = shakedown.andi(%offer_3, %22) {stage = 2} : i1
    %25 = shakedown.ori(%sent_3, %22) {stage = 2} : i1
    %b_1 = shakedown.register(%b, %accept_2) {stage = 1} : i8
    %b_2 = shakedown.register(%b_1, %accept_1) {stage = 2} : i8
    %26 = shakedown.andi(%valid_1, %21) {stage = 2} : i1
    %done = shakedown.andi(%26, %25) {stage = 2} : i1
    %fire_1 = shakedown.andi(%done, %accept) {stage = 2} : i1
    %27 = shakedown.ori(%sent_2, %20) {stage = 2} : i1
    %28 = shakedown.xori(%fire_1, %1) {stage = 2} : i1
    %29 = shakedown.andi(%27, %28) {stage = 2} : i1
    %30 = shakedown.ori(%sent_3, %24) {stage = 2} : i1
    %31 = shakedown.andi(%30, %28) {stage = 2} : i1
    %32 = shakedown.xori(%valid_1, %1) {stage = 2} : i1
    %accept_1 = shakedown.ori(%32, %fire_1) {stage = 2} : i1
    %33 = shakedown.valid() {port = 3, stage = 1} : i1
    %done_1 = shakedown.andi(%valid_2, %33) {stage = 1} : i1
    %fire_2 = shakedown.andi(%done_1, %accept_1) {stage = 1} : i1
    %34 = shakedown.xori(%valid_2, %1) {stage = 1} : i1
    %accept_2 = shakedown.ori(%34, %fire_2) {stage = 1} : i1
    %35 = shakedown.cmpi(%a, %a_1) {predicate = "eq", stage = 0} : i1
    %36 = shakedown.andi(%valid_2, %35) {stage = 0} : i1
    %37 = shakedown.cmpi(%a, %a_2) {predicate = "eq", stage = 0} : i1
    %38 = shakedown.andi(%valid_1, %37) {stage = 0} : i1
    %a_3 = shakedown.register(%a_2, %accept) {stage = 3} : i8
    %39 = shakedown.cmpi(%a, %a_3) {predicate = "eq", stage = 0} : i1
    %40 = shakedown.andi(%valid, %39) {stage = 0} : i1
    %41 = shakedown.ori(%36, %38) {stage = 0} : i1
    %hold = shakedown.ori(%41, %40) {stage = 0} : i1
    %42 = shakedown.xori(%hold, %1) {stage = 0} : i1
    %43 = shakedown.valid() {port = 0, stage = 0} : i1
    %44 = shakedown.valid() {port = 1, stage = 0} : i1
    %45 = shakedown.valid() {port = 2, stage = 0} : i1
    %46 = shakedown.andi(%42, %43) {stage = 0} : i1
    %47 = shakedown.andi(%46, %44) {stage = 0} : i1
    %supplied_1 = shakedown.andi(%47, %45) {stage = 0} : i1
    %48 = shakedown.ready() {port = 2, stage = 0} : i1
    %sent_4 = shakedown.register(%54, %1) {reset = 0, stage = 0} : i1
    %49 = shakedown.xori(%sent_4, %1) {stage = 0} : i1
    %offer_4 = shakedown.andi(%supplied_1, %49) {stage = 0} : i1
    %50 = shakedown.andi(%offer_4, %48) {stage = 0} : i1
    %51 = shakedown.ori(%sent_4, %48) {stage = 0} : i1
    %done_2 = shakedown.andi(%supplied_1, %51) {stage = 0} : i1
    %fire_3 = shakedown.andi(%done_2, %accept_2) {stage = 0} : i1
    %52 = shakedown.ori(%sent_4, %50) {stage = 0} : i1
    %53 = shakedown.xori(%fire_3, %1) {stage = 0} : i1
    %54 = shakedown.andi(%52, %53) {stage = 0} : i1
    shakedown.accept(%fire_3)
    shakedown.accept(%fire_3)
    shakedown.accept(%fire_3)
    shakedown.accept(%fire_2)
    shakedown.accept(%fire)
    shakedown.send(%offer, %old_2)
    shakedown.send(%offer_1)
    shakedown.send(%offer_4, %a)
    shakedown.send(%offer_2, %a_2)
    shakedown.send(%offer_3, %b_2)
  }
  %last_loaded, %last_done, %0 = memory[ld = 1, st = 1] (%last_stored, %last_address_1, %last_address) {id = 0 : i32, lsq = false} : memref<256xi8>, (i8, i8, i8) -> (i8, none, none)
  sink %0 : none
  return %out0, %out1 : i8, none
}
