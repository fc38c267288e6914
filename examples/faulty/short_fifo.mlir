// Pairs each sample of a packet with the packet's last sample. The FIFO has to hold a whole
// packet, and is too short for the second one.
handshake.func @minus_last(%x: i16, %last: i1) -> i16
    attributes {argNames = ["x", "last"], resNames = ["y"]} {
  %sample = pack %x, %last : tuple<i16, i1>
  %waiting = buffer [4] fifo %sample : tuple<i16, i1>
  %value, %ends = unpack %waiting : tuple<i16, i1>
  %final, %earlier = cond_br %last, %x : i16
  %starts = buffer [1] seq %ends {initValues = [1]} : i1
  %base = mux %starts [%kept, %final] : i1, i16
  %dropped, %again = cond_br %ends, %base : i16
  %kept = buffer [1] seq %again : i16
  %y = arith.subi %value, %base : i16
  return %y : i16
}
