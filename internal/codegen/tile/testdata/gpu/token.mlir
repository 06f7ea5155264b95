// One query for each head, which has keys of its own.
!query = tensor<3x1x$Hx$I>
!keys = tensor<3x$Nx$Hx$I>
func.func @main(%q: !query, %k: !keys, %v: !keys, %like: tensor<3x1x$Hx$O>) -> tensor<3x1x$Hx$O> {
  %out = tm_tensor.attention ins(%q, %k, %v : !query, !keys, !keys) outs(%like : tensor<3x1x$Hx$O>) -> tensor<3x1x$Hx$O>
  return %out : tensor<3x1x$Hx$O>
}
