// RUN: sim
// Random selects let more tokens in than the ring holds. Other runs pass, and must not hide that.
handshake.func @top(%a: i8, %again: i1, %stay: i1) -> i8 {
  %x = mux %again [%a, %back] : i1, i8 // error: deadlock
  %back, %out = cond_br %stay, %x : i8
  return %out : i8
}
// FAILS: more slot
// -----
// With a buffer of its own, the source has the same deadlock.
handshake.func @top(%a: i8, %again: i1, %stay: i1) -> i8 {
  %x = mux %again [%a, %held] : i1, i8
  %back, %out = cond_br %stay, %x : i8 // warning: are set aside: deadlock
  %held = buffer [1] seq %back : i8
  return %out : i8
}
// CHECK: passed
