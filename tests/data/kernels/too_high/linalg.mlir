func.func @top(%a: memref<2x3xi16>, %b: memref<3x2xi16>, %c: memref<2x2xi16>) {
  linalg.matmul ins(%a, %b : memref<2x3xi16>, memref<3x2xi16>) outs(%c : memref<2x2xi16>)
  return
}
