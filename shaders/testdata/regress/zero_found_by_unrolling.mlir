// Mesa unrolls the loop, finds that %k and %m are zero in the first trip, and would fold what they take part in to zero.
// inputs: 4xf32=inf,-2,0,5
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %r:3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%x, %x, %x : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%v: f32, %w: f32, %u: f32):
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %s:4 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %one, %b = %one, %c = %one, %m = %zero) -> (f32, f32, f32, f32) : i32 {
      %k = arith.sitofp %i : i32 to f32
      %product = arith.mulf %v, %k : f32
      %over = arith.divf %w, %m : f32
      %under = arith.divf %m, %u : f32
      %a1 = arith.addf %a, %product : f32
      %b1 = arith.addf %b, %over : f32
      %c2 = arith.addf %c, %under : f32
      %m1 = arith.addf %m, %one : f32
      scf.yield %a1, %b1, %c2, %m1 : f32, f32, f32, f32
    }
    linalg.yield %s#0, %s#1, %s#2 : f32, f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  return %r#0, %r#1, %r#2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
