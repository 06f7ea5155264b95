// One token of 32 heads of size 128, over a cache of any length.
!q = tensor<32x1x128xf16>
!cache = tensor<32x?x128xf16>
func.func @main(%q: !q, %k: !cache, %v: !cache) -> !q {
  %empty = tensor.empty() : !q
  %y = tm_tensor.attention ins(%q, %k, %v : !q, !cache, !cache) outs(%empty : !q) -> !q
  return %y : !q
}
