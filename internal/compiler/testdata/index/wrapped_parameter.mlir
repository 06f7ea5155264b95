// The bound of a loop wraps for some launch parameters, to more trips than a loop budget allows.
// call: 2x2xi32=0 i32=7 i64=7
// call: 2x2xi32=0 i32=-2147448648 i64=-9223372036854740808
func.func @main(%out: memref<2x2xi32>, %k: i32, %m: index) {
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.parallel (%r) = (0) to (2) {
    %row = arith.index_cast %r : index to i32
    %a = arith.muli %row, %k : i32
    %n = arith.addi %a, %a : i32
    %s = scf.for %i = %z to %n step %one iter_args(%t = %z) -> i32 : i32 {
      %u = arith.maxsi %t, %i : i32
      scf.yield %u : i32
    }
    affine.store %s, %out[%r, 0] : memref<2x2xi32>
  }
  affine.parallel (%r) = (0) to (2) {
    %a = arith.muli %r, %m : index
    %n = arith.addi %a, %a : index
    %s = scf.for %i = %c0 to %n step %c1 iter_args(%t = %z) -> i32 {
      %w = arith.index_cast %i : index to i32
      %u = arith.maxsi %t, %w : i32
      scf.yield %u : i32
    }
    affine.store %s, %out[%r, 1] : memref<2x2xi32>
  }
  return
}
