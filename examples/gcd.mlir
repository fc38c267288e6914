// The greatest common divisor of each pair of positive numbers, by repeated subtraction.
// The pair goes round the loop as one tuple.
handshake.func @gcd(%pair: tuple<i16, i16>) -> i16 attributes {resNames = ["divisor"]} {
  // The loop takes a new pair at the start and whenever it has finished with the last.
  %again = buffer [1] seq %differ {initValues = [0]} : i1
  %state = mux %again [%pair, %next] : i1, tuple<i16, i16>
  %a, %b = unpack %state : tuple<i16, i16>
  %differ = arith.cmpi ne, %a, %b : i16

  %unfinished, %finished = cond_br %differ, %state : tuple<i16, i16>
  %x, %y = unpack %unfinished : tuple<i16, i16>
  %small = arith.minui %x, %y : i16
  %large = arith.maxui %x, %y : i16
  %rest = arith.subi %large, %small : i16
  %next = pack %small, %rest : tuple<i16, i16>

  %divisor, %same = unpack %finished : tuple<i16, i16>
  return %divisor : i16
}
