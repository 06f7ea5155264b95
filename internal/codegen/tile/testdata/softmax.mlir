func.func @main(%x: tensor<$Mx$Kx$Nxf32>) -> (tensor<$Mx$Kx$Nxf32>, tensor<$Mx$Kx$Nxf32>) {
  %rows = linalg.softmax dimension(2) ins(%x : tensor<$Mx$Kx$Nxf32>) outs(%x : tensor<$Mx$Kx$Nxf32>) -> tensor<$Mx$Kx$Nxf32>
  %columns = linalg.softmax dimension(1) ins(%rows : tensor<$Mx$Kx$Nxf32>) outs(%x : tensor<$Mx$Kx$Nxf32>) -> tensor<$Mx$Kx$Nxf32>
  return %rows, %columns : tensor<$Mx$Kx$Nxf32>, tensor<$Mx$Kx$Nxf32>
}
