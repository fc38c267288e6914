// RUN: opt --passes dematerialize

// CHECK-NOT: = fork
// CHECK-NOT: sink
// CHECK: lazy_fork [2] %a
// CHECK: return %a, %a
handshake.func @trees(%a: i8) -> (i8, i8, i8) {
  %g:2 = fork [2] %f#1 : i8
  %f:4 = fork [4] %a : i8
  sink %g#1 : i8
  %l:2 = lazy_fork [2] %f#2 : i8
  sink %l#1 : i8
  return %f#0, %g#0, %l#0 : i8, i8, i8
}
// -----
// CHECK: never : i8
handshake.func @ring_of_forks() -> i8 {
  %f:2 = fork [2] %g#0 : i8
  %g:2 = fork [2] %f#0 : i8
  return %g#1 : i8
}
