// RUN: opt --passes insert-buffers --buffers none
// CHECK-NOT: buffer
handshake.func @top(%a: i8, %b: i8, ...) -> (i8) {
  %p = arith.muli %a, %b : i8
  %s = arith.addi %p, %a : i8
  return %s : i8
}
// -----
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %next : i8 // error: combinational loop through merge -> cond_br -> fork -> addi
  %again, %done = cond_br %c, %v : i8
  %next = arith.addi %again, %again : i8
  return %done : i8
}
// -----
// A fifo cuts ready only.
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %held : i8 // error: combinational loop through merge -> cond_br -> buffer
  %again, %done = cond_br %c, %v : i8
  %held = buffer [2] fifo %again : i8
  return %done : i8
}
// -----
// FAILS: lazy_fork
handshake.func @top(%a: i8, ...) -> (i8) {
  %f:2 = lazy_fork [2] %a : i8
  %s = arith.addi %f#0, %f#1 : i8
  return %s : i8
}
// -----
// The memory registers valid and data, but its ready waits for that of its reply.
// FAILS: drives the ready
handshake.func @top(%first: index, %c: i1, ...) -> (index) {
  %m:2 = memory[ld = 1, st = 0] (%address) {id = 0 : i32, lsq = false} : memref<4xindex>, (index) -> (index, none)
  %go = source
  %at = merge %first, %next : index
  %data, %address = load [%at] %m#0, %go : index, index
  %next, %last = cond_br %c, %data : index
  return %last : index
}
// -----
handshake.func @double(%a: i8, ...) -> (i8) {
  %d = arith.addi %a, %a : i8
  return %d : i8
}
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %next : i8 // error: combinational loop through merge -> cond_br -> instance
  %again, %done = cond_br %c, %v : i8
  %next = instance @double(%again) : (i8) -> (i8)
  return %done : i8
}
// -----
// A register in the callee breaks the caller's loop.
// CHECK-COUNT-1: buffer
handshake.func @delay(%a: i8, ...) -> (i8) {
  %d = buffer [1] seq %a : i8
  return %d : i8
}
handshake.func @top(%a: i8, %c: i1, ...) -> (i8) {
  %v = merge %a, %next : i8
  %again, %done = cond_br %c, %v : i8
  %next = instance @delay(%again) : (i8) -> (i8)
  return %done : i8
}
// -----
// An instance may feed itself where no path joins the two ports.
// CHECK-NOT: buffer
handshake.func @pair(%a: i8, %b: i8, ...) -> (i8, i8) {
  return %a, %b : i8, i8
}
handshake.func @top(%a: i8, ...) -> (i8) {
  %r:2 = instance @pair(%a, %r#0) : (i8, i8) -> (i8, i8)
  return %r#1 : i8
}
