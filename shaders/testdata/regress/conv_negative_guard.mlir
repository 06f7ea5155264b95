// Column (p + 1) mod 3 is the sum of 1 and a part that may be -1. A guard on that part alone skipped its stores.
// inputs: 1x13x7x13xf32 3x3x13x13xf32 i64=7
func.func @main(%a: tensor<1x?x7x?xf32>, %w: tensor<3x3x?x?xf32>, %rows: index) -> tensor<1x?x3x?xf32> {
  %zero = arith.constant 0.0 : f32
  %c3 = arith.constant 3 : index
  %filters = tensor.dim %w, %c3 : tensor<3x3x?x?xf32>
  %empty = tensor.empty(%rows, %filters) : tensor<1x?x3x?xf32>
  %o = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x?x3x?xf32>) -> tensor<1x?x3x?xf32>
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a, %w : tensor<1x?x7x?xf32>, tensor<3x3x?x?xf32>) outs(%o : tensor<1x?x3x?xf32>) -> tensor<1x?x3x?xf32>
  return %r : tensor<1x?x3x?xf32>
}
