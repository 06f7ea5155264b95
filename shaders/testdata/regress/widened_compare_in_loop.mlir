// Mesa 22 unrolls the loop, and then miscompares the widened value with the counter.
// inputs: 4xi32=-7,0,2,9
func.func @main(%X: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%X : tensor<4xi32>) {
  ^bb0(%x: i32):
    %z = arith.constant 0 : i32
    %c0 = arith.constant 0 : i64
    %c1 = arith.constant 1 : i64
    %c4 = arith.constant 4 : i64
    %e = arith.extsi %x : i32 to i64
    %n = scf.for %k = %c0 to %c4 step %c1 iter_args(%a = %z) -> i32 : i64 {
      %c = arith.cmpi slt, %e, %k : i64
      %w = arith.extui %c : i1 to i32
      %s = arith.addi %a, %w : i32
      scf.yield %s : i32
    }
    linalg.yield %n : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
