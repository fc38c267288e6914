// A padded convolution of bytes, and then a pooling.
func.func @top(%image: tensor<1x4x4x2xi8>, %filter: tensor<3x3x2x2xi8>) -> tensor<1x2x2x2xi32> {
  %zero8 = arith.constant 0 : i8
  %zero = arith.constant 0 : i32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %y: index, %x: index, %c: index):
    tensor.yield %zero8 : i8
  } : tensor<1x4x4x2xi8> to tensor<1x6x6x2xi8>
  %empty = tensor.empty() : tensor<1x4x4x2xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x4x4x2xi32>) -> tensor<1x4x4x2xi32>
  %sums = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x6x6x2xi8>, tensor<3x3x2x2xi8>)
    outs(%zeros : tensor<1x4x4x2xi32>) -> tensor<1x4x4x2xi32>
  %window = tensor.empty() : tensor<2x2xi32>
  %small = tensor.empty() : tensor<1x2x2x2xi32>
  %floor = linalg.fill ins(%zero : i32) outs(%small : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
    ins(%sums, %window : tensor<1x4x4x2xi32>, tensor<2x2xi32>)
    outs(%floor : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %pooled : tensor<1x2x2x2xi32>
}
