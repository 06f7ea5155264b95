// An index that may be negative, in a parallel loop whose length is an argument too.
// inputs: i64=-3 i64=70 70xi32 70xi32
// inputs: i64=2147483647 i64=5 70xi32 70xi32
func.func @main(%by: index, %n: index, %from: memref<?xi32>, %to: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %j = arith.addi %i, %by : index
    %after = arith.cmpi sge, %j, %c0 : index
    %before = arith.cmpi slt, %j, %n : index
    %inside = arith.andi %after, %before : i1
    scf.if %inside {
      %v = memref.load %from[%j] : memref<?xi32>
      memref.store %v, %to[%i] : memref<?xi32>
    }
  }
  return
}
