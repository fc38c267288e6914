// In the manner of Allo: names as attributes, a partition as a layout, and a returned memref.
#cyclic = affine_map<(d0) -> (d0 mod 2, d0 floordiv 2)>
module {
  func.func @top(%arg0: memref<4xi8>) -> memref<4xi9> attributes {itypes = "u", otypes = "u"} {
    %copy = memref.alloc() {name = "B", unsigned} : memref<4xi8, #cyclic>
    affine.for %i = 0 to 4 {
      %0 = affine.load %arg0[%i] {from = "A", unsigned} : memref<4xi8>
      affine.store %0, %copy[%i] {to = "B"} : memref<4xi8, #cyclic>
    } {loop_name = "i", op_name = "S_i_0", unroll = 0 : i32}
    %sums = memref.alloc() {name = "C", unsigned} : memref<4xi9>
    affine.for %i = 0 to 4 {
      %0 = affine.load %copy[%i] {from = "B"} : memref<4xi8, #cyclic>
      %1 = affine.load %copy[(%i + 1) mod 4] {from = "B"} : memref<4xi8, #cyclic>
      %2 = arith.extui %0 {unsigned} : i8 to i9
      %3 = arith.extui %1 {unsigned} : i8 to i9
      %4 = arith.addi %2, %3 {unsigned} : i9
      affine.store %4, %sums[%i] {to = "C"} : memref<4xi9>
    } {loop_name = "i", op_name = "S_i_1", pipeline_ii = 1 : ui32}
    return %sums : memref<4xi9>
  }
}
