// RUN: sim --buffers minimal
// CHECK: passed
// Two values swap rings in each iteration, one through a lazy fork. With only one slot on each way
// back, the two tokens would fill the ring.
handshake.func @top(%n: i2, %x: i8, %y: i8, ...) -> (i8, i8) {
  %again = buffer [1] seq %more {initValues = [0]} : i1
  %i = mux %again [%n, %next] : i1, i2
  %a = mux %again [%x, %b_on] : i1, i8
  %b = mux %again [%y, %copies#0] : i1, i8
  %zero = arith.constant 0 : i2
  %one = arith.constant 1 : i2
  %more = arith.cmpi ne, %i, %zero : i2
  %i_on, %i_out = cond_br %more, %i : i2
  %a_on, %a_out = cond_br %more, %a : i8
  %b_on, %b_out = cond_br %more, %b : i8
  %next = arith.subi %i_on, %one : i2
  %copies:2 = lazy_fork [2] %a_on : i8
  %sum = arith.addi %copies#1, %b_on : i8
  return %b_out, %sum : i8, i8
}
