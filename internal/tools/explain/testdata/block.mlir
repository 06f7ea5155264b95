// Two dense layers and a softmax.
func.func @main(%x: tensor<64x128xf32>, %w1: tensor<512x128xf32>, %w2: tensor<512x128xf32>) -> tensor<64x128xf32> {
  %zero = arith.constant 0.0 : f32
  %wide = tensor.empty() : tensor<64x512xf32>
  %narrow = tensor.empty() : tensor<64x128xf32>
  %flipped = tensor.empty() : tensor<128x512xf32>

  %t = linalg.transpose ins(%w1 : tensor<512x128xf32>) outs(%flipped : tensor<128x512xf32>) permutation = [1, 0]
  %init = linalg.fill ins(%zero : f32) outs(%wide : tensor<64x512xf32>) -> tensor<64x512xf32>
  %up = linalg.matmul ins(%x, %t : tensor<64x128xf32>, tensor<128x512xf32>)
                      outs(%init : tensor<64x512xf32>) -> tensor<64x512xf32>
  %hidden = linalg.map ins(%up : tensor<64x512xf32>) outs(%wide : tensor<64x512xf32>)
    (%a: f32, %out: f32) {
      %relu = arith.maximumf %a, %zero : f32
      linalg.yield %relu : f32
    }

  // The second layer.
  %init2 = linalg.fill ins(%zero : f32) outs(%narrow : tensor<64x128xf32>) -> tensor<64x128xf32>
  %down = linalg.matmul ins(%hidden, %w2 : tensor<64x512xf32>, tensor<512x128xf32>)
                        outs(%init2 : tensor<64x128xf32>) -> tensor<64x128xf32>

  %p = linalg.softmax dimension(1) ins(%down : tensor<64x128xf32>) outs(%narrow : tensor<64x128xf32>) -> tensor<64x128xf32>
  return %p : tensor<64x128xf32>
}
