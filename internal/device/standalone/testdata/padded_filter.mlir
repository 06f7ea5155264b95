// The padding and the weights go into the one kernel.
// inputs: 13x10xf32
// inputs: 1x1xf32
// inputs: 0x3xf32
func.func @main(%image: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %weights = arith.constant dense<[[1.0, 0.0, -1.0], [2.0, 0.5, -2.0], [1.0, 0.0, -3.0]]> : tensor<3x3xf32>
  %h = tensor.dim %image, %c0 : tensor<?x?xf32>
  %w = tensor.dim %image, %c1 : tensor<?x?xf32>
  %padded = tensor.pad %image low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %empty = tensor.empty(%h, %w) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %y = linalg.conv_2d ins(%padded, %weights : tensor<?x?xf32>, tensor<3x3xf32>) outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
