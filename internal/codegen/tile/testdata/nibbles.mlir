// Constant weights of four bits, two to a byte, with a scale for each block of 32.
func.func @main(%x: tensor<$Mx64xf32>, %y: tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32> {
  %q = arith.constant RANDOM : tensor<$Nx2x16xi8>
  %scale = arith.constant RANDOM : tensor<$Nx2xf16>
  %e = tensor.empty() : tensor<$Nx2x2x16xf32>
  %d = linalg.generic {indexing_maps = [affine_map<(n, b, h, j) -> (n, b, j)>, affine_map<(n, b, h, j) -> (n, b)>, affine_map<(n, b, h, j) -> (n, b, h, j)>],
                       iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%q, %scale : tensor<$Nx2x16xi8>, tensor<$Nx2xf16>) outs(%e : tensor<$Nx2x2x16xf32>) {
  ^bb0(%a: i8, %s: f16, %o: f32):
    %c4 = arith.constant 4 : i8
    %c15 = arith.constant 15 : i8
    %c37 = arith.constant 37 : i8
    %half = linalg.index 2 : index
    %h = arith.index_cast %half : index to i8
    %by = arith.muli %h, %c4 : i8
    %byte = arith.muli %a, %c37 : i8
    %down = arith.shrui %byte, %by : i8
    %low = arith.andi %down, %c15 : i8
    %f = arith.uitofp %low : i8 to f32
    %wide = arith.extf %s : f16 to f32
    %r = arith.mulf %f, %wide : f32
    linalg.yield %r : f32
  } -> tensor<$Nx2x2x16xf32>
  %w = tensor.collapse_shape %d [[0], [1, 2, 3]] : tensor<$Nx2x2x16xf32> into tensor<$Nx64xf32>
  %r = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<$Mx64xf32>, tensor<$Nx64xf32>) outs(%y : tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32>
  return %r : tensor<$Mx$Nxf32>
}
