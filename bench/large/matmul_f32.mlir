// A product of 4096 x 4096 matrices.
!a = tensor<4096x4096xf32>
!b = tensor<4096x4096xf32>
!c = tensor<4096x4096xf32>
func.func @main(%a: !a, %b: !b) -> !c {
  %zeros = arith.constant dense<0.0> : !c
  %c = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c
  return %c : !c
}
