// 16 heads of size 64, over 2,048 tokens.
!t = tensor<16x2048x64xf32>
func.func @main(%q: !t, %k: !t, %v: !t) -> !t {
  %empty = tensor.empty() : !t
  %y = tm_tensor.attention ins(%q, %k, %v : !t, !t, !t) outs(%empty : !t) -> !t
  return %y : !t
}
