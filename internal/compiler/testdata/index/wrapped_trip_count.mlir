// call: 2xi32=0
func.func @main(%out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%r) = (%c0) to (%c2) step (%c1) {
    %z = arith.constant 0 : i32
    %o = arith.constant 1 : i32
    %k = arith.constant -2147433648 : i32
    %ri = arith.index_cast %r : index to i32
    %a = arith.muli %ri, %k : i32
    %n = arith.addi %a, %a : i32
    %s = scf.for %i = %z to %n step %o iter_args(%acc = %z) -> i32 : i32 {
      %t = arith.xori %acc, %i : i32
      %u = arith.maxsi %t, %i : i32
      %v = arith.minsi %u, %i : i32
      %w = arith.addi %v, %o : i32
      scf.yield %w : i32
    }
    memref.store %s, %out[%r] : memref<2xi32>
  }
  return
}
