// Narrow arrays of any length, a constant table, a scalar read from a buffer, and two results that are one value.
// inputs: 37xi8 i8=2
// inputs: 2xi8 i8=1
#each = affine_map<(i) -> (i)>
func.func @main(%x: tensor<?xi8>, %shift: tensor<i8>) -> (tensor<?xf16>, tensor<?xf16>, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %table = arith.constant dense<[0.0, 0.5, -1.0, 1.5, 2.0, -2.5, 3.0, 3.5, 4.0, 4.5, 5.0]> : tensor<11xf16>
  %n = tensor.dim %x, %c0 : tensor<?xi8>
  %by = tensor.extract %shift[] : tensor<i8>
  %empty = tensor.empty(%n) : tensor<?xf16>
  %y = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%x : tensor<?xi8>) outs(%empty : tensor<?xf16>) {
  ^bb0(%v: i8, %out: f16):
    %sum = arith.addi %v, %by : i8
    %i = arith.index_cast %sum : i8 to index
    %found = tensor.extract %table[%i] : tensor<11xf16>
    linalg.yield %found : f16
  } -> tensor<?xf16>
  return %y, %y, %x : tensor<?xf16>, tensor<?xf16>, tensor<?xi8>
}
