// Loads in a body whose addresses are linear: padding, a reversal, and padding under a window.
func.func @main(%x: tensor<$Mx$Nxf32>, %y: tensor<$Kx9x6xf32>) -> (tensor<$Mx$Wxf32>, tensor<$Kx9x6xf32>, tensor<$Kx10x7xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %half = arith.constant 0.5 : f32
  %wide = tensor.pad %x low[0, 1] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<$Mx$Nxf32> to tensor<$Mx$Wxf32>
  %reversed = linalg.generic {indexing_maps = [affine_map<(k, i, j) -> (k, i, j)>], iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%y : tensor<$Kx9x6xf32>) {
  ^bb0(%old: f32):
    %k = linalg.index 0 : index
    %i = linalg.index 1 : index
    %j = linalg.index 2 : index
    %back = arith.subi %c5, %j : index
    %v = tensor.extract %y[%k, %i, %back] : tensor<$Kx9x6xf32>
    linalg.yield %v : f32
  } -> tensor<$Kx9x6xf32>
  %frame = tensor.pad %y low[0, 2, 2] high[0, 1, 1] {
  ^bb0(%k: index, %i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<$Kx9x6xf32> to tensor<$Kx12x9xf32>
  %start = tensor.pad %reversed low[0, 1, 0] high[0, 0, 1] {
  ^bb0(%k: index, %i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<$Kx9x6xf32> to tensor<$Kx10x7xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %sums = linalg.generic {indexing_maps = [affine_map<(k, i, j, r, s) -> (k, i + r, j + s)>, affine_map<(k, i, j, r, s) -> (r, s)>,
                                           affine_map<(k, i, j, r, s) -> (k, i, j)>],
                          iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%frame, %window : tensor<$Kx12x9xf32>, tensor<3x3xf32>) outs(%start : tensor<$Kx10x7xf32>) {
  ^bb0(%v: f32, %unused: f32, %sum: f32):
    %next = arith.addf %sum, %v : f32
    linalg.yield %next : f32
  } -> tensor<$Kx10x7xf32>
  return %wide, %reversed, %sums : tensor<$Mx$Wxf32>, tensor<$Kx9x6xf32>, tensor<$Kx10x7xf32>
}
