// The sum of the squares of each row.
func.func @main(%x: tensor<64x32xf32>) -> tensor<64xf32> {
  %squares = arith.mulf %x, %x : tensor<64x32xf32>
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  %sums = linalg.reduce { arith.addf } ins(%squares : tensor<64x32xf32>) outs(%zeros : tensor<64xf32>) dimensions = [1]
  return %sums : tensor<64xf32>
}
