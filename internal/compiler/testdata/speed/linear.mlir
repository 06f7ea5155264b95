// A transformer's linear layer with its bias and activation. WEIGHTS stands for random constants.
#id = affine_map<(i, j) -> (i, j)>
func.func @main(%x: tensor<128x384xf32>) -> tensor<128x1536xf32> {
  %w = arith.constant WEIGHTS : tensor<1536x384xf32>
  %bias = arith.constant WEIGHTS : tensor<1536xf32>
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<128x1536xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<128x1536xf32>) -> tensor<128x1536xf32>
  %p = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<128x384xf32>, tensor<1536x384xf32>) outs(%init : tensor<128x1536xf32>) -> tensor<128x1536xf32>
  %y = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> (j)>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%p, %bias : tensor<128x1536xf32>, tensor<1536xf32>) outs(%e : tensor<128x1536xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %s = arith.addf %a, %b : f32
    %r = arith.maximumf %s, %zero : f32
    linalg.yield %r : f32
  } -> tensor<128x1536xf32>
  return %y : tensor<128x1536xf32>
}
