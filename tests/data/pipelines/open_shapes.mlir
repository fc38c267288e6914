// A callee of any shape, called with a whole tensor and with a slice at a run-time offset.
func.func private @row_sums(%m: tensor<?x?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %m, %c0 : tensor<?x?xi32>
  %empty = tensor.empty(%rows) : tensor<?xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %sums = linalg.reduce { arith.addi } ins(%m : tensor<?x?xi32>) outs(%zeros : tensor<?xi32>) dimensions = [1]
  return %sums : tensor<?xi32>
}
func.func @top(%a: tensor<4x6xi32>, %pick: tensor<1xi32>) -> tensor<6xi32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %word = tensor.extract %pick[%c0] : tensor<1xi32>
  %bit = arith.andi %word, %one : i32
  %from = arith.index_cast %bit : i32 to index
  %slice = tensor.extract_slice %a[%from, 1] [2, 3] [2, 2] : tensor<4x6xi32> to tensor<2x3xi32>
  %open_slice = tensor.cast %slice : tensor<2x3xi32> to tensor<?x?xi32>
  %open_whole = tensor.cast %a : tensor<4x6xi32> to tensor<?x?xi32>
  %first = call @row_sums(%open_slice) : (tensor<?x?xi32>) -> tensor<?xi32>
  %second = call @row_sums(%open_whole) : (tensor<?x?xi32>) -> tensor<?xi32>
  %two = tensor.cast %first : tensor<?xi32> to tensor<2xi32>
  %four = tensor.cast %second : tensor<?xi32> to tensor<4xi32>
  %all = tensor.concat dim(0) %two, %four : (tensor<2xi32>, tensor<4xi32>) -> tensor<6xi32>
  return %all : tensor<6xi32>
}
