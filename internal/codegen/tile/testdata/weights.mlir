// Constant operands, which a schedule may pack.
func.func @main(%x: tensor<$Mx$Kxf32>, %bias: tensor<$Mx$Nxf32>, %image: tensor<1x$Kx5x$Wxf32>, %start: tensor<1x$Mx3x$Nxf32>)
    -> (tensor<$Mx$Nxf32>, tensor<1x$Mx3x$Nxf32>) {
  %matrix = arith.constant RANDOM : tensor<$Kx$Nxf32>
  %filter = arith.constant RANDOM : tensor<$Mx$Kx3x3xf32>
  %product = linalg.matmul ins(%x, %matrix : tensor<$Mx$Kxf32>, tensor<$Kx$Nxf32>) outs(%bias : tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32>
  %features = linalg.conv_2d_nchw_fchw ins(%image, %filter : tensor<1x$Kx5x$Wxf32>, tensor<$Mx$Kx3x3xf32>)
      outs(%start : tensor<1x$Mx3x$Nxf32>) -> tensor<1x$Mx3x$Nxf32>
  return %product, %features : tensor<$Mx$Nxf32>, tensor<1x$Mx3x$Nxf32>
}
