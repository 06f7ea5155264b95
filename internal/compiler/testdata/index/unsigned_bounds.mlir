// Loop bounds are unsigned 32-bit values, some above 2^31, cast to index.
// call: 3xi32=0,2147483645,0 3xi32=10,-2147483643,-1294967296 3xi32=1,1,1000000000
func.func @main(%x0: tensor<3xi32>, %x1: tensor<3xi32>, %x2: tensor<3xi32>) -> (tensor<3xi32>) {
  %i0 = tensor.empty() : tensor<3xi32>
  %r:1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
    ins(%x0, %x1, %x2 : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) outs(%i0 : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %o0: i32):
    %l = arith.index_castui %a : i32 to index
    %h = arith.index_castui %b : i32 to index
    %st = arith.index_castui %c : i32 to index
    %z = arith.constant 0 : i32
    %u = arith.constant 1 : i32
    %n = scf.for  %i = %l to %h step %st iter_args(%k = %z) -> i32 : index {
    %v = arith.addi %k, %u : i32
    scf.yield %v : i32
    }
    linalg.yield %n : i32
  } -> (tensor<3xi32>)
  return %r#0 : tensor<3xi32>
}
