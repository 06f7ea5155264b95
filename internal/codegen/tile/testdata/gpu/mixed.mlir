func.func @main(%a: tensor<$Mx$Kx$I>, %b: tensor<$Kx$Nx$I>, %c: tensor<$Mx$Nx$O>) -> tensor<$Mx$Nx$O> {
  %r = linalg.matmul ins(%a, %b : tensor<$Mx$Kx$I>, tensor<$Kx$Nx$I>) outs(%c : tensor<$Mx$Nx$O>) -> tensor<$Mx$Nx$O>
  return %r : tensor<$Mx$Nx$O>
}
