// call: 2xi64=2147483646,5000000000 2x3xi64=0
func.func @main(%b: memref<2xindex>, %out: memref<2x3xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%r) = (%c0) to (%c2) step (%c1) {
    %lo = memref.load %b[%r] : memref<2xindex>
    %hi = arith.addi %lo, %c3 : index
    scf.for %i = %lo to %hi step %c1 {
      %k = arith.subi %i, %lo : index
      %v = arith.index_cast %i : index to i64
      memref.store %v, %out[%r, %k] : memref<2x3xi64>
    }
  }
  return
}
