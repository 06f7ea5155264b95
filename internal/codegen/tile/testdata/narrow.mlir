// Narrow factors that ops of their own widen: f16 along the depth, and i8 with a zero point and a scale for each column.
#id = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @main(%x: tensor<$Mx$Kxf32>, %h: tensor<$Nx$Kxf16>, %q: tensor<$Kx$Nxi8>, %scale: tensor<$Nxbf16>, %zero: i8,
                %like: tensor<$Kx$Nxf32>, %y: tensor<$Mx$Nxf32>) -> (tensor<$Mx$Nxf32>, tensor<$Mx$Nxf32>) {
  %w = arith.extf %h : tensor<$Nx$Kxf16> to tensor<$Nx$Kxf32>
  %first = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<$Mx$Kxf32>, tensor<$Nx$Kxf32>) outs(%y : tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32>
  %v = linalg.generic {indexing_maps = [#id, #column, #id], iterator_types = ["parallel", "parallel"]}
      ins(%q, %scale : tensor<$Kx$Nxi8>, tensor<$Nxbf16>) outs(%like : tensor<$Kx$Nxf32>) {
  ^bb0(%a: i8, %s: bf16, %o: f32):
    %centred = arith.subi %a, %zero : i8
    %f = arith.sitofp %centred : i8 to f32
    %wide = arith.extf %s : bf16 to f32
    %r = arith.mulf %f, %wide : f32
    linalg.yield %r : f32
  } -> tensor<$Kx$Nxf32>
  %second = linalg.matmul ins(%x, %v : tensor<$Mx$Kxf32>, tensor<$Kx$Nxf32>) outs(%y : tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32>
  return %first, %second : tensor<$Mx$Nxf32>, tensor<$Mx$Nxf32>
}
