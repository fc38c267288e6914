func.func @top(%a: tensor<1x2x3xi8>, %b: tensor<1x3x2xi8>) -> tensor<4xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %bias = "tosa.const"() <{values = dense<[[[5, -9]]]> : tensor<1x1x2xi32>}> : () -> tensor<1x1x2xi32>
  %product = tosa.matmul %a, %b, %zero, %zero : (tensor<1x2x3xi8>, tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %sum = tosa.add %product, %bias : (tensor<1x2x2xi32>, tensor<1x1x2xi32>) -> tensor<1x2x2xi32>
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %sum, %shape : (tensor<1x2x2xi32>, !tosa.shape<1>) -> tensor<4xi32>
  return %flat : tensor<4xi32>
}
