// Each row is reversed in place through a private array whose size is dynamic, which takes a scratch buffer.
// inputs: 5x9xi32
func.func @main(%m: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xi32>
  %n = memref.dim %m, %c1 : memref<?x?xi32>
  %last = arith.subi %n, %c1 : index
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %row = memref.alloca(%n) : memref<?xi32>
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xi32>
      memref.store %v, %row[%j] : memref<?xi32>
    }
    scf.for %j = %c0 to %n step %c1 {
      %k = arith.subi %last, %j : index
      %v = memref.load %row[%k] : memref<?xi32>
      memref.store %v, %m[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
