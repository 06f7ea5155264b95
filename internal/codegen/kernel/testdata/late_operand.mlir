// kernels: 2
// The scale is computed after the product, and must move before it so that the epilogue can join.
func.func @main(%a: tensor<10x7xf32>, %b: tensor<7x12xf32>, %v: tensor<12xf32>) -> tensor<10x12xf32> {
  %zero = arith.constant dense<0.0> : tensor<10x12xf32>
  %p = linalg.matmul ins(%a, %b : tensor<10x7xf32>, tensor<7x12xf32>) outs(%zero : tensor<10x12xf32>) -> tensor<10x12xf32>
  %scale = math.exp %v : tensor<12xf32>
  %wide = linalg.broadcast ins(%scale : tensor<12xf32>) outs(%zero : tensor<10x12xf32>) dimensions = [0]
  %r = arith.mulf %p, %wide : tensor<10x12xf32>
  return %r : tensor<10x12xf32>
}
