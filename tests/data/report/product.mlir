// The running product of a stream.
handshake.func @product(%x: i32) -> i32 {
  %before = buffer [1] seq %after {initValues = [1]} : i32
  %after = arith.muli %before, %x : i32
  return %after : i32
}
