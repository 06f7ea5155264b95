!c = complex<f32>
ml_program.global private @twiddles(dense<[(1.0,0.0), (0.0,-1.0)]> : tensor<2x!c>) : tensor<2x!c>
func.func @main(%x: tensor<2x3x!c>, %where: tensor<2x3xi1>) -> (tensor<4x5x!c>, tensor<12x!c>, tensor<3x2x!c>, tensor<4x!c>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = tensor.extract %x[%c1, %c0] : tensor<2x3x!c>
  %padded = tensor.pad %x low[1, 2] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %z : !c
  } : tensor<2x3x!c> to tensor<4x5x!c>
  %ramp = tensor.generate {
  ^bb0(%i: index, %j: index):
    %n = arith.index_cast %j : index to i32
    %w = complex.powi %z, %n : !c, i32
    tensor.yield %w : !c
  } : tensor<2x3x!c>
  %few = arith.constant sparse<[[0, 1], [1, 2]], [(1.0,2.0), (3.0,4.0)]> : tensor<2x3x!c>
  %mixed = arith.select %where, %ramp, %few : tensor<2x3xi1>, tensor<2x3x!c>
  %both = tensor.concat dim(0) %mixed, %x : (tensor<2x3x!c>, tensor<2x3x!c>) -> tensor<4x3x!c>
  %flat = tensor.collapse_shape %both [[0, 1]] : tensor<4x3x!c> into tensor<12x!c>
  %conj = complex.conj %z : !c
  %same = tensor.splat %conj : tensor<3x2x!c>
  %turned = linalg.transpose ins(%x : tensor<2x3x!c>) outs(%same : tensor<3x2x!c>) permutation = [1, 0]
  %t = ml_program.global_load_const @twiddles : tensor<2x!c>
  %row = tensor.insert_slice %t into %turned[1, 0] [1, 2] [1, 1] : tensor<2x!c> into tensor<3x2x!c>
  %set = tensor.insert %conj into %row[%c0, %c1] : tensor<3x2x!c>
  %bits = complex.bitcast %z : !c to i64
  %back = complex.bitcast %bits : i64 to !c
  %i = complex.constant [0.0 : f32, 1.0 : f32] : !c
  %equal = complex.eq %back, %z : !c
  %picked = arith.select %equal, %i, %z : !c
  %re = complex.re %z : !c
  %twice = complex.create %re, %re : !c
  %list = tensor.from_elements %back, %picked, %twice, %conj : tensor<4x!c>
  return %padded, %flat, %set, %list : tensor<4x5x!c>, tensor<12x!c>, tensor<3x2x!c>, tensor<4x!c>
}
