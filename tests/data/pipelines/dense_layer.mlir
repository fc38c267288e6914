// A product with constant weights, a bias, and integer `math` on each element.
#same = affine_map<(i, j) -> (i, j)>
func.func @top(%x: tensor<5x3xi16>, %bias: tensor<4xi16>) -> tensor<5x4xi16> {
  %weights = arith.constant dense<[[1, -2, 3, 4], [5, 6, -7, 8], [9, 10, 11, -12]]> : tensor<3x4xi16>
  %empty = tensor.empty() : tensor<5x4xi16>
  %start = linalg.broadcast ins(%bias : tensor<4xi16>) outs(%empty : tensor<5x4xi16>) dimensions = [0]
  %sums = linalg.matmul ins(%x, %weights : tensor<5x3xi16>, tensor<3x4xi16>)
    outs(%start : tensor<5x4xi16>) -> tensor<5x4xi16>
  %y = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
    ins(%sums : tensor<5x4xi16>) outs(%empty : tensor<5x4xi16>) {
  ^bb0(%sum: i16, %unused: i16):
    %size = math.absi %sum : i16
    %zeros = math.ctlz %size : i16
    %ones = math.ctpop %sum : i16
    %scaled = arith.muli %zeros, %ones : i16
    %mixed = arith.addi %size, %scaled : i16
    linalg.yield %mixed : i16
  } -> tensor<5x4xi16>
  return %y : tensor<5x4xi16>
}
