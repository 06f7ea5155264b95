// kernels: 2
// Composing the maps gives x[i], though the loop is shorter than x.
func.func @main(%x: tensor<10xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<8x3xf32>
  %windows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<10xf32>) outs(%e : tensor<8x3xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<8x3xf32>
  %f = tensor.empty() : tensor<8xf32>
  %first = linalg.generic {indexing_maps = [affine_map<(i) -> (i, 0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%windows : tensor<8x3xf32>) outs(%f : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<8xf32>
  return %first : tensor<8xf32>
}
