// Three outer loops that cannot be joined, one of them short, and then two inner loops.
func.func @main(%x: tensor<$Kx3x$Mxi32>, %init: tensor<3xi32>, %out: tensor<$Mx$Kx3xi32>) -> (tensor<$Mx$Kx3xi32>, tensor<3xi32>) {
  %moved = linalg.transpose ins(%x : tensor<$Kx3x$Mxi32>) outs(%out : tensor<$Mx$Kx3xi32>) permutation = [2, 0, 1]
  %sums = linalg.reduce { arith.addi } ins(%x : tensor<$Kx3x$Mxi32>) outs(%init : tensor<3xi32>) dimensions = [0, 2]
  return %moved, %sums : tensor<$Mx$Kx3xi32>, tensor<3xi32>
}
