// Mesa 22 unrolls the loop, and then miscompares the widened value with the constant.
// inputs: 4xi32=0,1,2,3
func.func @main(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %k = arith.constant 3 : i64
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = memref.load %m[%i] : memref<4xi32>
    %w = arith.extsi %v : i32 to i64
    %n = scf.for %j = %c0 to %c4 step %c1 iter_args(%a = %zero) -> i32 {
      %j64 = arith.index_cast %j : index to i64
      %s = arith.addi %w, %j64 : i64
      %c = arith.cmpi slt, %s, %k : i64
      %b = arith.extui %c : i1 to i32
      %t = arith.addi %a, %b : i32
      scf.yield %t : i32
    }
    memref.store %n, %m[%i] : memref<4xi32>
  }
  return
}
