// Two heads with the same keys and values, and a mask. $H is the size of a head, $I the type of the operands and $O that of the weights and the result.
!queries = tensor<2x$Mx$Hx$I>
!keys = tensor<$Nx$Hx$I>
!scores = tensor<2x$Mx$Nxf32>
!weights = tensor<2x$Mx$Nx$O>
!out = tensor<2x$Mx$Hxf32>
!result = tensor<2x$Mx$Hx$O>
#all = affine_map<(h, i, j) -> (h, i, j)>
func.func @main(%q: !queries, %k: !keys, %v: !keys, %mask: !scores, %like: !weights, %start: !out, %room: !result) -> !result {
  %zero = arith.constant 0.0 : f32
  %none = linalg.fill ins(%zero : f32) outs(%mask : !scores) -> !scores
  %dots = linalg.contract indexing_maps = [affine_map<(h, i, j, d) -> (h, i, d)>, affine_map<(h, i, j, d) -> (j, d)>, affine_map<(h, i, j, d) -> (h, i, j)>]
      ins(%q, %k : !queries, !keys) outs(%none : !scores) -> !scores
  %scores = arith.addf %dots, %mask : !scores
  %p = linalg.softmax dimension(2) ins(%scores : !scores) outs(%mask : !scores) -> !scores
  %weights = linalg.copy ins(%p : !scores) outs(%like : !weights) -> !weights
  %out = linalg.contract indexing_maps = [affine_map<(h, i, d, j) -> (h, i, j)>, affine_map<(h, i, d, j) -> (j, d)>, affine_map<(h, i, d, j) -> (h, i, d)>]
      ins(%weights, %v : !weights, !keys) outs(%start : !out) -> !out
  %result = linalg.copy ins(%out : !out) outs(%room : !result) -> !result
  return %result : !result
}
