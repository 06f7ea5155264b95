// fails: 'memref.alloc' is inside a kernel, and its size has no bound
func.func @main(%a: memref<7xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c0) to (%c7) step (%c1) {
    %size = memref.load %a[%i] : memref<7xindex>
    %own = memref.alloc(%size) : memref<?xindex>
    memref.store %i, %own[%c0] : memref<?xindex>
  }
  return
}
