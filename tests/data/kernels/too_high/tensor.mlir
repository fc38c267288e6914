func.func @top(%a: tensor<2x3xi32>) -> tensor<4x3xi32> {
  %seven = arith.constant 7 : i32
  %padded = tensor.pad %a low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : i32
  } : tensor<2x3xi32> to tensor<4x3xi32>
  %squares = arith.muli %padded, %padded : tensor<4x3xi32>
  return %squares : tensor<4x3xi32>
}
