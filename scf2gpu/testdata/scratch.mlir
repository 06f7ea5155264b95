// A private array whose size depends on the iteration.
// args: 70xi32
func.func @main(%a: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %size = arith.addi %i, %c1 : index
    %own = memref.alloc(%size) : memref<?xi32>
    %x = memref.load %a[%i] : memref<?xi32>
    scf.for %j = %c0 to %size step %c1 {
      %k = arith.index_cast %j : index to i32
      %y = arith.xori %x, %k : i32
      memref.store %y, %own[%j] : memref<?xi32>
    }
    %sum = scf.for %j = %c0 to %size step %c1 iter_args(%s = %k0) -> i32 {
      %y = memref.load %own[%j] : memref<?xi32>
      %t = arith.addi %s, %y : i32
      scf.yield %t : i32
    }
    memref.store %sum, %a[%i] : memref<?xi32>
    memref.dealloc %own : memref<?xi32>
  }
  return
}
