// From the first release: opt --passes lower-kernels
handshake.func @k(%in0: memref<8xi8>, %in1: i8, %in2: i8, %in3: none, ...) -> (i8, none)
    attributes {argNames = ["in0", "in1", "in2", "in3"], resNames = ["out0", "out1"]} {
  %out0, %out1, %in0_address, %in0_address_1, %in0_stored = shakedown.pipeline(%in1, %in2, %in3, %in0_loaded, %in0_done) {latency = 6, period = 5.275} : (i8, i8, none, i8, none) -> (i8, none, i3, i3, i8) {
    shakedown.loop() {first = 0, last = 6, interval = 4}
    shakedown.loop() {first = 1, last = 5, interval = 1, parent = 0}
    %1 = shakedown.constant() {value = 1, stage = 0} : i1
    %2 = shakedown.constant() {value = 0, stage = 0} : i8
    %3 = shakedown.constant() {value = 1, stage = 0} : i8
    %4 = shakedown.constant() {value = 2, stage = 0} : i9
    %5 = shakedown.constant() {value = 0, stage = 0} : i5
    %g = shakedown.data() {port = 0, stage = 0} : i8
    %6 = shakedown.extui(%g) {stage = 0} : i9
    %7 = shakedown.subi(%4, %6) {stage = 0} : i9
    %p = shakedown.extract(%7) {low = 8, stage = 0} : i1
    %key = shakedown.data() {port = 1, stage = 0} : i8
    %running = shakedown.register(%100, %update) {stage = 3} : i1
    %i = shakedown.register(%101, %update_1) {stage = 1} : i8
    %j = shakedown.addi(%i, %3) {stage = 1} : i8
    %8 = shakedown.extract(%i) {low = 3, stage = 1} : i5
    %9 = shakedown.cmpi(%8, %5) {predicate = "eq", stage = 1} : i1
    %10 = shakedown.register(%102, %update) {stage = 3} : i8
    %i_1 = shakedown.register(%i, %accept_4) {stage = 2} : i8
    %i_2 = shakedown.register(%i_1, %accept_3) {stage = 3} : i8
    %i_3 = shakedown.select(%running, %i_2, %10) {stage = 3} : i8
    %11 = shakedown.trunci(%i) {stage = 1} : i3
    %v = shakedown.data() {port = 3, stage = 3} : i8
    %key_1 = shakedown.register(%key, %accept_5) {stage = 1} : i8
    %key_2 = shakedown.register(%key_1, %accept_4) {stage = 2} : i8
    %key_3 = shakedown.register(%key_2, %accept_3) {stage = 3} : i8
    %12 = shakedown.cmpi(%key_3, %v) {predicate = "eq", stage = 3} : i1
    %ne = shakedown.xori(%12, %1) {stage = 3} : i1
    %p_1 = shakedown.register(%p, %accept_5) {stage = 1} : i1
    %p_2 = shakedown.register(%p_1, %accept_4) {stage = 2} : i1
    %p_3 = shakedown.register(%p_2, %accept_3) {stage = 3} : i1
    %13 = shakedown.andi(%p_3, %ne) {stage = 3} : i1
    %v_1 = shakedown.register(%v, %accept_2) {stage = 4} : i8
    %w = shakedown.addi(%v_1, %3) {stage = 4} : i8
    %14 = shakedown.andi(%running, %13) {stage = 3} : i1
    %15 = shakedown.andi(%running, %ne) {stage = 3} : i1
    %16 = shakedown.xori(%15, %1) {stage = 3} : i1
    %p_4 = shakedown.register(%p_3, %accept_2) {stage = 4} : i1
    %p_5 = shakedown.register(%p_4, %accept_1) {stage = 5} : i1
    %p_6 = shakedown.register(%p_5, %accept) {stage = 6} : i1
    %i_4 = shakedown.register(%i_3, %accept_2) {stage = 4} : i8
    %i_5 = shakedown.register(%i_4, %accept_1) {stage = 5} : i8
    %i_6 = shakedown.register(%i_5, %accept) {stage = 6} : i8
    %r = shakedown.select(%p_6, %i_6, %2) {stage = 6} : i8
    %valid = shakedown.register(%93, %accept) {reset = 0, stage = 6} : i1
    %valid_1 = shakedown.register(%done_1, %accept_1) {reset = 0, stage = 5} : i1
    %valid_2 = shakedown.register(%done_2, %accept_2) {reset = 0, stage = 4} : i1
    %valid_3 = shakedown.register(%done_3, %accept_3) {reset = 0, stage = 3} : i1
    %valid_4 = shakedown.register(%valid_5, %accept_4) {reset = 0, stage = 2} : i1
    %valid_5 = shakedown.register(%97, %1) {reset = 0, stage = 1} : i1
    %first = shakedown.register(%accept_5, %update_1) {stage = 1} : i1
    %stopped = shakedown.register(%valid_5, %110) {stage = 1} : i1
    %17 = shakedown.xori(%stopped, %1) {stage = 1} : i1
    %18 = shakedown.andi(%p_1, %17) {stage = 1} : i1
    %19 = shakedown.ready() {port = 0, stage = 6} : i1
    %sent = shakedown.register(%30, %1) {reset = 0, stage = 6} : i1
    %20 = shakedown.xori(%sent, %1) {stage = 6} : i1
    %offer = shakedown.andi(%valid, %20) {stage = 6} : i1
    %21 = shakedown.andi(%offer, %19) {stage = 6} : i1
    %22 = shakedown.ori(%sent, %19) {stage = 6} : i1
    %23 = shakedown.ready() {port = 1, stage = 6} : i1
    %sent_1 = shakedown.register(%32, %1) {reset = 0, stage = 6} : i1
    %24 = shakedown.xori(%sent_1, %1) {stage = 6} : i1
    %offer_1 = shakedown.andi(%valid, %24) {stage = 6} : i1
    %25 = shakedown.andi(%offer_1, %23) {stage = 6} : i1
    %26 = shakedown.ori(%sent_1, %23) {stage = 6} : i1
    %27 = shakedown.andi(%valid, %22) {stage = 6} : i1
    %fire = shakedown.andi(%27, %26) {stage = 6} : i1
    %28 = shakedown.ori(%sent, %21) {stage = 6} : i1
    %29 = shakedown.xori(%fire, %1) {stage = 6} : i1
    %30 = shakedown.andi(%28, %29) {stage = 6} : i1
    %31 = shakedown.ori(%sent_1, %25) {stage = 6} : i1
    %32 = shakedown.andi(%31, %29) {stage = 6} : i1
    %33 = shakedown.xori(%valid, %1) {stage = 6} : i1
    %accept = shakedown.ori(%33, %fire) {stage = 6} : i1
    %34 = shakedown.register(%18, %accept_4) {stage = 2} : i1
    %35 = shakedown.register(%34, %accept_3) {stage = 3} : i1
    %36 = shakedown.register(%35, %accept_2) {stage = 4} : i1
    %37 = shakedown.register(%36, %accept_1) {stage = 5} : i1
    %38 = shakedown.xori(%37, %1) {stage = 5} : i1
    %39 = shakedown.ori(%accept, %37) {stage = 5} : i1
    %40 = shakedown.register(%14, %accept_2) {stage = 4} : i1
    %41 = shakedown.register(%40, %accept_1) {stage = 5} : i1
    %42 = shakedown.valid() {port = 4, stage = 5} : i1
    %43 = shakedown.xori(%41, %1) {stage = 5} : i1
    %44 = shakedown.ori(%43, %42) {stage = 5} : i1
    %done = shakedown.andi(%valid_1, %44) {stage = 5} : i1
    %fire_1 = shakedown.andi(%done, %39) {stage = 5} : i1
    %45 = shakedown.andi(%fire_1, %41) {stage = 5} : i1
    %46 = shakedown.xori(%valid_1, %1) {stage = 5} : i1
    %accept_1 = shakedown.ori(%46, %fire_1) {stage = 5} : i1
    %47 = shakedown.ready() {port = 3, stage = 4} : i1
    %sent_2 = shakedown.register(%65, %1) {reset = 0, stage = 4} : i1
    %48 = shakedown.xori(%sent_2, %1) {stage = 4} : i1
    %49 = shakedown.andi(%40, %48) {stage = 4} : i1
    %offer_2 = shakedown.andi(%valid_2, %49) {stage = 4} : i1
    %50 = shakedown.xori(%49, %1) {stage = 4} : i1
    %51 = shakedown.andi(%offer_2, %47) {stage = 4} : i1
    %52 = shakedown.ori(%50, %47) {stage = 4} : i1
    %53 = shakedown.register(%11, %accept_4) {stage = 2} : i3
    %54 = shakedown.register(%53, %accept_3) {stage = 3} : i3
    %55 = shakedown.register(%54, %accept_2) {stage = 4} : i3
    %56 = shakedown.ready() {port = 4, stage = 4} : i1
    %sent_3 = shakedown.register(%67, %1) {reset = 0, stage = 4} : i1
    %57 = shakedown.xori(%sent_3, %1) {stage = 4} : i1
    %58 = shakedown.andi(%40, %57) {stage = 4} : i1
    %offer_3 = shakedown.andi(%valid_2, %58) {stage = 4} : i1
    %59 = shakedown.xori(%58, %1) {stage = 4} : i1
    %60 = shakedown.andi(%offer_3, %56) {stage = 4} : i1
    %61 = shakedown.ori(%59, %56) {stage = 4} : i1
    %62 = shakedown.andi(%valid_2, %52) {stage = 4} : i1
    %done_1 = shakedown.andi(%62, %61) {stage = 4} : i1
    %fire_2 = shakedown.andi(%done_1, %accept_1) {stage = 4} : i1
    %63 = shakedown.ori(%sent_2, %51) {stage = 4} : i1
    %64 = shakedown.xori(%fire_2, %1) {stage = 4} : i1
    %65 = shakedown.andi(%63, %64) {stage = 4} : i1
    %66 = shakedown.ori(%sent_3, %60) {stage = 4} : i1
    %67 = shakedown.andi(%66, %64) {stage = 4} : i1
    %68 = shakedown.xori(%valid_2, %1) {stage = 4} : i1
    %accept_2 = shakedown.ori(%68, %fire_2) {stage = 4} : i1
    %69 = shakedown.register(%9, %accept_4) {stage = 2} : i1
    %70 = shakedown.register(%69, %accept_3) {stage = 3} : i1
    %71 = shakedown.valid() {port = 3, stage = 3} : i1
    %72 = shakedown.xori(%70, %1) {stage = 3} : i1
    %73 = shakedown.ori(%72, %71) {stage = 3} : i1
    %done_2 = shakedown.andi(%valid_3, %73) {stage = 3} : i1
    %fire_3 = shakedown.andi(%done_2, %accept_2) {stage = 3} : i1
    %74 = shakedown.andi(%fire_3, %70) {stage = 3} : i1
    %75 = shakedown.xori(%valid_3, %1) {stage = 3} : i1
    %accept_3 = shakedown.ori(%75, %fire_3) {stage = 3} : i1
    %first_1 = shakedown.register(%first, %accept_4) {stage = 2} : i1
    %76 = shakedown.ori(%valid_3, %valid_2) {stage = 2} : i1
    %77 = shakedown.ori(%76, %valid_1) {stage = 2} : i1
    %hold = shakedown.andi(%first_1, %77) {stage = 2} : i1
    %78 = shakedown.xori(%hold, %1) {stage = 2} : i1
    %supplied = shakedown.andi(%valid_4, %78) {stage = 2} : i1
    %79 = shakedown.ready() {port = 2, stage = 2} : i1
    %sent_4 = shakedown.register(%87, %1) {reset = 0, stage = 2} : i1
    %80 = shakedown.xori(%sent_4, %1) {stage = 2} : i1
    %81 = shakedown.andi(%69, %80) {stage = 2} : i1
    %offer_4 = shakedown.andi(%supplied, %81) {stage = 2} : i1
    %82 = shakedown.xori(%81, %1) {stage = 2} : i1
    %83 = shakedown.andi(%offer_4, %79) {stage = 2} : i1
    %84 = shakedown.ori(%82, %79) {stage = 2} : i1
    %done_3 = shakedown.andi(%supplied, %84) {stage = 2} : i1
    %fire_4 = shakedown.andi(%done_3, %accept_3) {stage = 2} : i1
    %85 = shakedown.ori(%sent_4, %83) {stage = 2} : i1
    %86 = shakedown.xori(%fire_4, %1) {stage = 2} : i1
    %87 = shakedown.andi(%85, %86) {stage = 2} : i1
    %88 = shakedown.xori(%valid_4, %1) {stage = 2} : i1
    %accept_4 = shakedown.ori(%88, %fire_4) {stage = 2} : i1
    %fire_5 = shakedown.andi(%valid_5, %accept_4) {stage = 1} : i1
    %accept_5 = shakedown.xori(%valid_5, %1) {stage = 1} : i1
    %89 = shakedown.valid() {port = 0, stage = 0} : i1
    %90 = shakedown.valid() {port = 1, stage = 0} : i1
    %91 = shakedown.valid() {port = 2, stage = 0} : i1
    %92 = shakedown.andi(%89, %90) {stage = 0} : i1
    %done_4 = shakedown.andi(%92, %91) {stage = 0} : i1
    %fire_6 = shakedown.andi(%done_4, %accept_5) {stage = 0} : i1
    %93 = shakedown.andi(%done, %38) {stage = 6} : i1
    %94 = shakedown.xori(%18, %1) {stage = 1} : i1
    %95 = shakedown.andi(%fire_5, %94) {stage = 1} : i1
    %96 = shakedown.xori(%95, %1) {stage = 1} : i1
    %97 = shakedown.select(%valid_5, %96, %done_4) {stage = 1} : i1
    %98 = shakedown.andi(%first_1, %valid_4) {stage = 3} : i1
    %99 = shakedown.andi(%98, %accept_3) {stage = 3} : i1
    %100 = shakedown.select(%98, %1, %15) {stage = 3} : i1
    %update = shakedown.ori(%99, %fire_3) {stage = 3} : i1
    %101 = shakedown.select(%accept_5, %2, %j) {stage = 1} : i8
    %update_1 = shakedown.ori(%accept_5, %fire_5) {stage = 1} : i1
    %102 = shakedown.select(%98, %2, %i_3) {stage = 3} : i8
    %103 = shakedown.andi(%valid_5, %first) {stage = 3} : i1
    %104 = shakedown.xori(%103, %1) {stage = 3} : i1
    %105 = shakedown.andi(%valid_4, %first_1) {stage = 3} : i1
    %106 = shakedown.xori(%105, %1) {stage = 3} : i1
    %107 = shakedown.andi(%fire_3, %16) {stage = 3} : i1
    %108 = shakedown.andi(%107, %104) {stage = 3} : i1
    %109 = shakedown.andi(%108, %106) {stage = 3} : i1
    %110 = shakedown.ori(%accept_5, %109) {stage = 3} : i1
    shakedown.accept(%fire_6)
    shakedown.accept(%fire_6)
    shakedown.accept(%fire_6)
    shakedown.accept(%74)
    shakedown.accept(%45)
    shakedown.send(%offer, %r)
    shakedown.send(%offer_1)
    shakedown.send(%offer_4, %53)
    shakedown.send(%offer_2, %55)
    shakedown.send(%offer_3, %w)
  }
  %in0_loaded, %in0_done, %0 = extmemory[ld = 1, st = 1] (%in0 : memref<8xi8>) (%in0_stored, %in0_address_1, %in0_address) {id = 0 : i32} : (i8, i3, i3) -> (i8, none, none)
  return %out0, %out1 : i8, none
}
