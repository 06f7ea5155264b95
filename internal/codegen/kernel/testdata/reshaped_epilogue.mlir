// kernels: 1
// The epilogue sees the product through a reshape, and writes it transposed.
func.func @main(%a: tensor<10x7xf32>, %b: tensor<7x12xf32>, %bias: tensor<3x4xf32>) -> tensor<3x10x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<10x12xf32>
  %p = linalg.matmul ins(%a, %b : tensor<10x7xf32>, tensor<7x12xf32>) outs(%zero : tensor<10x12xf32>) -> tensor<10x12xf32>
  %heads = tensor.expand_shape %p [[0], [1, 2]] output_shape [10, 3, 4] : tensor<10x12xf32> into tensor<10x3x4xf32>
  %e = tensor.empty() : tensor<3x10x4xf32>
  %r = linalg.elementwise kind=#linalg.elementwise_kind<add>
    indexing_maps = [affine_map<(h, i, d) -> (i, h, d)>, affine_map<(h, i, d) -> (h, d)>, affine_map<(h, i, d) -> (h, i, d)>]
    ins(%heads, %bias : tensor<10x3x4xf32>, tensor<3x4xf32>) outs(%e : tensor<3x10x4xf32>) -> tensor<3x10x4xf32>
  return %r : tensor<3x10x4xf32>
}
