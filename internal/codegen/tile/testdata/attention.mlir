// Scores, a mask, softmax and a weighted sum, for two heads.
func.func @main(%q: tensor<2x$Mx$Kxf32>, %k: tensor<2x$Nx$Kxf32>, %v: tensor<2x$Nx$Kxf32>, %mask: tensor<$Mx$Nxf32>,
                %like: tensor<2x$Mx$Nxf32>) -> tensor<2x$Mx$Kxf32> {
  %zero = arith.constant 0.0 : f32
  %noScores = linalg.fill ins(%zero : f32) outs(%like : tensor<2x$Mx$Nxf32>) -> tensor<2x$Mx$Nxf32>
  %scores = linalg.contract indexing_maps = [affine_map<(h, i, j, k) -> (h, i, k)>, affine_map<(h, i, j, k) -> (h, j, k)>, affine_map<(h, i, j, k) -> (h, i, j)>]
      ins(%q, %k : tensor<2x$Mx$Kxf32>, tensor<2x$Nx$Kxf32>) outs(%noScores : tensor<2x$Mx$Nxf32>) -> tensor<2x$Mx$Nxf32>
  %masks = linalg.broadcast ins(%mask : tensor<$Mx$Nxf32>) outs(%like : tensor<2x$Mx$Nxf32>) dimensions = [0]
  %masked = arith.addf %scores, %masks : tensor<2x$Mx$Nxf32>
  %weights = linalg.softmax dimension(2) ins(%masked : tensor<2x$Mx$Nxf32>) outs(%like : tensor<2x$Mx$Nxf32>) -> tensor<2x$Mx$Nxf32>
  %nothing = linalg.fill ins(%zero : f32) outs(%q : tensor<2x$Mx$Kxf32>) -> tensor<2x$Mx$Kxf32>
  %out = linalg.batch_matmul ins(%weights, %v : tensor<2x$Mx$Nxf32>, tensor<2x$Nx$Kxf32>) outs(%nothing : tensor<2x$Mx$Kxf32>) -> tensor<2x$Mx$Kxf32>
  return %out : tensor<2x$Mx$Kxf32>
}
