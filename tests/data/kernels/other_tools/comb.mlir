handshake.func @top(%a: i4, %b: i4) -> (i4, i4, i4, i4, i1, i4, i8, i1) {
  %sum = comb.add bin %a, %b, %b : i4
  %mixed = comb.xor %a, %b, %sum : i4
  %rest = comb.mods %a, %b : i4
  %less = comb.icmp bin slt %a, %b : i4
  %picked = comb.mux bin %less, %a, %b : i4
  %odd = comb.parity %a : i4
  %reversed = comb.reverse %a : i4
  %twice = comb.replicate %b : (i4) -> i8
  %only_less = comb.truth_table %less, %odd -> [false, false, true, false]
  return %sum, %mixed, %rest, %picked, %odd, %reversed, %twice, %only_less : i4, i4, i4, i4, i1, i4, i8, i1
}
