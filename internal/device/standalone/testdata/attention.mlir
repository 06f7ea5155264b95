// With a plan, so few queries would take several kernels.
// inputs: 5x4xf32 19x4xf32 19x4xf32
func.func @main(%q: tensor<5x4xf32>, %k: tensor<19x4xf32>, %v: tensor<19x4xf32>) -> tensor<5x4xf32> {
  %no_scores = arith.constant dense<0.0> : tensor<5x19xf32>
  %zeros = arith.constant dense<0.0> : tensor<5x4xf32>
  %s = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%q, %k : tensor<5x4xf32>, tensor<19x4xf32>) outs(%no_scores : tensor<5x19xf32>) -> tensor<5x19xf32>
  %p = linalg.softmax dimension(1) ins(%s : tensor<5x19xf32>) outs(%no_scores : tensor<5x19xf32>) -> tensor<5x19xf32>
  %y = linalg.matmul ins(%p, %v : tensor<5x19xf32>, tensor<19x4xf32>) outs(%zeros : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %y : tensor<5x4xf32>
}
