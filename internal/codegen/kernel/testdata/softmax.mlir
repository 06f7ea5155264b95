// kernels: 1
func.func @main(%x: tensor<3x11x37xf32>) -> tensor<3x11x37xf32> {
  %y = linalg.softmax dimension(2) ins(%x : tensor<3x11x37xf32>) outs(%x : tensor<3x11x37xf32>) -> tensor<3x11x37xf32>
  return %y : tensor<3x11x37xf32>
}
