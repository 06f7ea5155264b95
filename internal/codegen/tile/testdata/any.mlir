// A reduction of booleans, which a later stage uses.
func.func @main(%x: tensor<$Mx$Kxf32>, %like: tensor<$Mxf32>) -> tensor<$Mx$Kxf32> {
  %limit = arith.constant 0.9 : f32
  %none = arith.cmpf uno, %like, %like : tensor<$Mxf32>
  %any = linalg.reduce ins(%x : tensor<$Mx$Kxf32>) outs(%none : tensor<$Mxi1>) dimensions = [1] (%v: f32, %found: i1) {
    %large = arith.cmpf ogt, %v, %limit : f32
    %next = arith.ori %large, %found : i1
    linalg.yield %next : i1
  }
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%any : tensor<$Mxi1>) outs(%x : tensor<$Mx$Kxf32>) {
  ^bb0(%found: i1, %v: f32):
    %negated = arith.negf %v : f32
    %r = arith.select %found, %negated, %v : f32
    linalg.yield %r : f32
  } -> tensor<$Mx$Kxf32>
  return %y : tensor<$Mx$Kxf32>
}
