// A product of bytes, summed in i32.
!a = tensor<4096x4096xi8>
!b = tensor<4096x4096xi8>
!c = tensor<4096x4096xi32>
func.func @main(%a: !a, %b: !b) -> !c {
  %zeros = arith.constant dense<0> : !c
  %c = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c
  return %c : !c
}
