!c = complex<f32>
func.func @main(%a: tensor<?x9x!c>, %b: tensor<9x5x!c>, %scale: !c, %real: tensor<9x5xf32>) -> (tensor<?x5x!c>, tensor<9x5x!c>, !c) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %a, %c0 : tensor<?x9x!c>
  %empty = tensor.empty(%rows) : tensor<?x5x!c>
  %start = linalg.fill ins(%scale : !c) outs(%empty : tensor<?x5x!c>) -> tensor<?x5x!c>
  %p = linalg.matmul ins(%a, %b : tensor<?x9x!c>, tensor<9x5x!c>) outs(%start : tensor<?x5x!c>) -> tensor<?x5x!c>
  %k = arith.constant dense<(2.0,-1.0)> : tensor<9x5x!c>
  %q = linalg.div ins(%b, %k : tensor<9x5x!c>, tensor<9x5x!c>) outs(%b : tensor<9x5x!c>) -> tensor<9x5x!c>
  %wide = linalg.copy ins(%real : tensor<9x5xf32>) outs(%b : tensor<9x5x!c>) -> tensor<9x5x!c>
  %d = linalg.sub ins(%q, %wide : tensor<9x5x!c>, tensor<9x5x!c>) outs(%b : tensor<9x5x!c>) -> tensor<9x5x!c>
  %one = arith.constant dense<(1.0,0.0)> : tensor<!c>
  %all = linalg.reduce { complex.add } ins(%d : tensor<9x5x!c>) outs(%one : tensor<!c>) dimensions = [0, 1]
  %sum = tensor.extract %all[] : tensor<!c>
  return %p, %d, %sum : tensor<?x5x!c>, tensor<9x5x!c>, !c
}
