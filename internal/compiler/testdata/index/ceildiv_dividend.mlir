// Rounding up must not overflow near the largest index.
// call: 6xi64=-9223372036854775808,0,10,9223372036854775799,9223372036854775806,9223372036854775807
func.func @main(%x0: tensor<6xi64>) -> (tensor<6xi64>) {
  %i0 = tensor.empty() : tensor<6xi64>
  %r:1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
    ins(%x0 : tensor<6xi64>) outs(%i0 : tensor<6xi64>) {
  ^bb0(%a: i64, %o0: i64):
    %i = arith.index_cast %a : i64 to index
    %q = affine.apply affine_map<(x) -> (x ceildiv 9)>(%i)
    %v = arith.index_cast %q : index to i64
    linalg.yield %v : i64
  } -> (tensor<6xi64>)
  return %r#0 : tensor<6xi64>
}
