// A running sum whose ring has no initial token, so the first addition never happens.
handshake.func @running_sum(%x: i32) -> i32 attributes {argNames = ["x"], resNames = ["sum"]} {
  %before = buffer [1] seq %sum : i32
  %sum = arith.addi %before, %x : i32
  return %sum : i32
}
