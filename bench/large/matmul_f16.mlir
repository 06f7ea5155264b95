// A product of f16 matrices, summed in f32.
!a = tensor<4096x4096xf16>
!b = tensor<4096x4096xf16>
!c = tensor<4096x4096xf32>
func.func @main(%a: !a, %b: !b) -> !c {
  %zeros = arith.constant dense<0.0> : !c
  %c = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c
  return %c : !c
}
