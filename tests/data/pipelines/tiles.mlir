// Tiles that are transposed in parallel, then reshaped, and carried round a loop.
func.func @top(%a: tensor<4x6xi32>) -> (tensor<2x12xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %empty = tensor.empty() : tensor<6x4xi32>
  %turned = scf.forall (%i, %j) = (0, 0) to (4, 6) step (2, 3) shared_outs(%out = %empty) -> tensor<6x4xi32> {
    %tile = tensor.extract_slice %a[%i, %j] [2, 3] [1, 1] : tensor<4x6xi32> to tensor<2x3xi32>
    %place = tensor.extract_slice %out[%j, %i] [3, 2] [1, 1] : tensor<6x4xi32> to tensor<3x2xi32>
    %done = linalg.transpose ins(%tile : tensor<2x3xi32>) outs(%place : tensor<3x2xi32>) permutation = [1, 0]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[%j, %i] [3, 2] [1, 1] : tensor<3x2xi32> into tensor<6x4xi32>
    }
  }
  %flat = tensor.collapse_shape %turned [[0, 1]] : tensor<6x4xi32> into tensor<24xi32>
  %wide = tensor.expand_shape %flat [[0, 1]] output_shape [2, 12] : tensor<24xi32> into tensor<2x12xi32>
  %last = scf.for %step = %c0 to %c3 step %c1 iter_args(%now = %wide) -> tensor<2x12xi32> {
    %row = tensor.extract_slice %now[0, %step] [1, 4] [1, 2] : tensor<2x12xi32> to tensor<4xi32>
    %twice = linalg.add ins(%row, %row : tensor<4xi32>, tensor<4xi32>) outs(%row : tensor<4xi32>) -> tensor<4xi32>
    %next = tensor.insert_slice %twice into %now[1, %step] [1, 4] [1, 3] : tensor<4xi32> into tensor<2x12xi32>
    scf.yield %next : tensor<2x12xi32>
  }
  %corner = tensor.extract %last[%c1, %c3] : tensor<2x12xi32>
  return %last, %corner : tensor<2x12xi32>, i32
}
