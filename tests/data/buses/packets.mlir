// Each byte lane of a packet is inverted, and its sidebands pass through.
!beat = !hw.struct<user: i3, high: i8, last: i1, low: i8, keep: i2>
handshake.func @top(%packet: !beat) -> !beat attributes {resNames = ["inverted"]} {
  %user, %high, %last, %low, %keep = hw.struct_explode %packet : !beat
  %ones = hw.constant -1 : i8
  %a = arith.xori %high, %ones : i8
  %b = arith.xori %low, %ones : i8
  %beat = hw.struct_create (%user, %a, %last, %b, %keep) : !beat
  return %beat : !beat
}
