// From the first release: opt --passes canonicalize,narrow,fuse,lower-tuples,insert-buffers
handshake.func @gcd(%pair: !hw.struct<field0: i16, field1: i16>, ...) -> (i16)
    attributes {argNames = ["pair"], resNames = ["divisor"]} {
  %again = buffer [1] seq %differ_1 {initValues = [0]} : i1
  %state = mux %again [%pair, %next_1] : i1, !hw.struct<field0: i16, field1: i16>
  %a, %b = hw.struct_explode %state_1 : !hw.struct<field0: i16, field1: i16>
  %differ = arith.cmpi ne, %a, %b : i16
  %unfinished, %finished = cond_br %differ_2, %state_2 : !hw.struct<field0: i16, field1: i16>
  %x, %y = hw.struct_explode %unfinished_1 : !hw.struct<field0: i16, field1: i16>
  %small = arith.minui %x_1, %y_1 : i16
  %large = arith.maxui %x_2, %y_2 : i16
  %rest = arith.subi %large, %small_1 : i16
  %next = hw.struct_create (%small_2, %rest) : !hw.struct<field0: i16, field1: i16>
  %divisor, %same = hw.struct_explode %finished : !hw.struct<field0: i16, field1: i16>
  %state_1, %state_2 = fork [2] %state : !hw.struct<field0: i16, field1: i16>
  %differ_1, %differ_2 = fork [2] %differ : i1
  %x_1, %x_2 = fork [2] %x : i16
  %y_1, %y_2 = fork [2] %y : i16
  %small_1, %small_2 = fork [2] %small : i16
  sink %same : i16
  %next_1 = buffer [1] seq %next {shakedown.purpose = "breaks-loop"} : !hw.struct<field0: i16, field1: i16>
  %unfinished_1 = buffer [1] fifo %unfinished {shakedown.purpose = "meets-period"} : !hw.struct<field0: i16, field1: i16>
  return %divisor : i16
}
