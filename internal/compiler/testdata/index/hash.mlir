// call: 4xi32=0
func.func @main(%e: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<4xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %k = arith.constant 2654435761 : index
    %h = arith.muli %i, %k : index
    %a = arith.index_cast %h : index to i32
    linalg.yield %a : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
