// A body uses a large argument, the counter of a loop of the host, and a dynamic size cubed.
// call: 2000xi64=0 i64=5000000000
// call: 3xi64=0 i64=2147483646
func.func @main(%init: tensor<?xi64>, %from: index) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %prime = arith.constant 1000003 : index
  %n = tensor.dim %init, %c0 : tensor<?xi64>
  %to = arith.addi %from, %c3 : index
  %square = arith.muli %n, %n : index
  %r = scf.for %t = %from to %to step %c1 iter_args(%x = %init) -> tensor<?xi64> {
    %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<?xi64>) {
    ^bb0(%o: i64):
      %i = linalg.index 0 : index
      %cube = arith.muli %square, %i : index
      %a = arith.remui %cube, %prime : index
      %b = arith.divui %t, %c3 : index
      %less = arith.cmpi slt, %i, %from : index
      %c = arith.addi %a, %b : index
      %d = arith.select %less, %c, %c0 : index
      %v = arith.index_cast %d : index to i64
      %w = arith.addi %v, %o : i64
      linalg.yield %w : i64
    } -> tensor<?xi64>
    scf.yield %y : tensor<?xi64>
  }
  return %r : tensor<?xi64>
}
