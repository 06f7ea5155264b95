// MiniLM's attention: 12 heads of size 32, over 128 tokens.
func.func @main(%q: tensor<12x128x32xf32>, %k: tensor<12x128x32xf32>, %v: tensor<12x128x32xf32>) -> tensor<12x128x32xf32> {
  %no_scores = arith.constant dense<0.0> : tensor<12x128x128xf32>
  %zeros = arith.constant dense<0.0> : tensor<12x128x32xf32>
  %s = linalg.contract indexing_maps = [affine_map<(h, i, j, k) -> (h, i, k)>, affine_map<(h, i, j, k) -> (h, j, k)>, affine_map<(h, i, j, k) -> (h, i, j)>]
      ins(%q, %k : tensor<12x128x32xf32>, tensor<12x128x32xf32>) outs(%no_scores : tensor<12x128x128xf32>) -> tensor<12x128x128xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<12x128x128xf32>) outs(%no_scores : tensor<12x128x128xf32>) -> tensor<12x128x128xf32>
  %y = linalg.batch_matmul ins(%p, %v : tensor<12x128x128xf32>, tensor<12x128x32xf32>) outs(%zeros : tensor<12x128x32xf32>) -> tensor<12x128x32xf32>
  return %y : tensor<12x128x32xf32>
}
