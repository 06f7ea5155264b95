// f32 activations by bytes that have an f16 scale for each 32.
!x = tensor<2048x128x32xf32>
!q = tensor<4096x128x32xi8>
!scales = tensor<4096x128xf16>
!y = tensor<2048x4096xf32>
func.func @main(%x: !x, %q: !q, %scales: !scales) -> !y {
  %zeros = arith.constant dense<0.0> : !y
  %y = linalg.generic {
      indexing_maps = [affine_map<(m, n, b, j) -> (m, b, j)>, affine_map<(m, n, b, j) -> (n, b, j)>,
                       affine_map<(m, n, b, j) -> (n, b)>, affine_map<(m, n, b, j) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %q, %scales : !x, !q, !scales) outs(%zeros : !y) {
  ^bb0(%a: f32, %byte: i8, %scale: f16, %sum: f32):
    %float = arith.sitofp %byte : i8 to f32
    %wide = arith.extf %scale : f16 to f32
    %weight = arith.mulf %float, %wide : f32
    %term = arith.mulf %a, %weight : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !y
  return %y : !y
}
