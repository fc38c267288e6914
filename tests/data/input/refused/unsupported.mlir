// RUN: opt
handshake.func @f(%a: !handshake.channel<i32>) // error: Dynamatic
// -----
handshake.func @f(%a: i32) {
  end %a : i32 // error: Dynamatic
}
// -----
handshake.func @f(%m: memref<?xi8>) // error: dynamic shape
handshake.func @g(%m: memref<4xi8, strided<[2]>>) // error: has a layout
handshake.func @h(%a: i0) // error: has no bits
handshake.func @i(%a: vector<2xi8>) // error: `vector<2xi8>` is not supported
// -----
handshake.func @f(%a: i65537) // error: at most 65536 bits
// -----
handshake.func @f(%a: i8) {
  %m = memref.alloc() : memref<4xi8> // error: cannot be used in a Handshake function
  return
}
// -----
handshake.func @inner(%m: memref<4xi8>)
handshake.func @f(%m: memref<4xi8>) {
  instance @inner(%m) : (memref<4xi8>) -> () // error: only the top function and a kernel
  return
}
