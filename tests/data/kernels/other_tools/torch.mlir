// In the manner of torch-mlir after bufferization: a seed that nothing uses, weights in a blob, a
// check of shapes, casts of signedness, and an empty slice.
module attributes {torch.debug_module_name = "Scale"} {
  ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
  memref.global "private" constant @weights : memref<2xf32> = dense_resource<torch_tensor_2_torch.float32>
  func.func @top(%arg0: memref<2xui8, strided<[?], offset: ?>>) -> memref<?xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %bytes = builtin.unrealized_conversion_cast %arg0 : memref<2xui8, strided<[?], offset: ?>> to memref<2xi8, strided<[?], offset: ?>>
    %weights = memref.get_global @weights : memref<2xf32>
    %size = memref.dim %bytes, %c0 : memref<2xi8, strided<[?], offset: ?>>
    %fits = arith.cmpi eq, %size, %c2 : index
    cf.assert %fits, "mismatched size for broadcast"
    %scaled = memref.alloc(%size) {alignment = 64 : i64} : memref<?xf32>
    scf.for %i = %c0 to %size step %c1 {
      memref.prefetch %weights[%i], read, locality<3>, data : memref<2xf32>
      %byte = memref.load %bytes[%i] : memref<2xi8, strided<[?], offset: ?>>
      %x = arith.uitofp %byte : i8 to f32
      %weight = memref.load %weights[%i] : memref<2xf32>
      %y = arith.mulf %x, %weight : f32
      memref.store %y, %scaled[%i] : memref<?xf32>
    }
    %empty = memref.alloc() : memref<0xf32>
    %slice = memref.subview %scaled[0] [0] [1] : memref<?xf32> to memref<0xf32, strided<[1]>>
    memref.copy %empty, %slice : memref<0xf32> to memref<0xf32, strided<[1]>>
    return %scaled : memref<?xf32>
  }
}

{-# dialect_resources: { builtin: { torch_tensor_2_torch.float32: "0x040000000000003F000000C0" } } #-}
