// A 3x3 blur of an image of any size, times a gain. Outside the image is black.
func.func @main(%gain: f32, %image: tensor<?x?xf32>) -> (tensor<?x?xf32> {spvgen.name = "blurred"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %weights = arith.constant dense<[[1.0, 2.0, 1.0], [2.0, 4.0, 2.0], [1.0, 2.0, 1.0]]> : tensor<3x3xf32>
  %height = tensor.dim %image, %c0 : tensor<?x?xf32>
  %width = tensor.dim %image, %c1 : tensor<?x?xf32>
  %padded = tensor.pad %image low[1, 1] high[1, 1] {
  ^bb0(%y: index, %x: index):
    tensor.yield %zero : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %empty = tensor.empty(%height, %width) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %sums = linalg.conv_2d ins(%padded, %weights : tensor<?x?xf32>, tensor<3x3xf32>) outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  %gains = tensor.splat %gain[%height, %width] : tensor<?x?xf32>
  %blurred = arith.mulf %sums, %gains : tensor<?x?xf32>
  return %blurred : tensor<?x?xf32>
}
