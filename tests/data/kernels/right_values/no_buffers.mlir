// RUN: sim --buffers none --stall 30
// Two stores take turns at one write port, which joins their handshakes in a ring.
func.func @top(%x: i64) -> i64 {
  %m = memref.alloc() : memref<5xi64>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %found:2 = scf.while (%at = %c0) : (index) -> (index, i64) {
    %v = memref.load %m[%c0] : memref<5xi64>
    %differs = arith.cmpi ne, %v, %x : i64
    scf.condition(%differs) %at, %v : index, i64
  } do {
  ^bb0(%at: index, %v: i64):
    memref.store %x, %m[%at] : memref<5xi64>
    memref.store %zero, %m[%c1] : memref<5xi64>
    scf.yield %c1 : index
  }
  return %found#1 : i64
}
