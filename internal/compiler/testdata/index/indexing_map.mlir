// The products in an indexing map pass 2^32 before they are divided.
// call: 17xi32
func.func @main(%x: tensor<17xi32>) -> (tensor<50xi32>, tensor<50xi32>) {
  %e = tensor.empty() : tensor<50xi32>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> ((i * 2654435761) mod 17)>, affine_map<(i) -> ((i * 1000000007) ceildiv 4000000000)>,
      affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x, %x : tensor<17xi32>, tensor<17xi32>) outs(%e, %e : tensor<50xi32>, tensor<50xi32>) {
  ^bb0(%a: i32, %b: i32, %o: i32, %p: i32):
    linalg.yield %a, %b : i32, i32
  } -> (tensor<50xi32>, tensor<50xi32>)
  return %r#0, %r#1 : tensor<50xi32>, tensor<50xi32>
}
