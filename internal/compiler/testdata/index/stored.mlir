// Indices in constants, tensors, reductions, private arrays and atomics.
// call: 5xi64=1,-2,5000000000,4,4294967296 1xi64=7 i64=4294967296
memref.global "private" constant @table : memref<2xindex> = dense<[4294967297, -9000000000]>
func.func @main(%x: tensor<5xi64>, %total: memref<1xindex>, %k: index) -> (tensor<5xindex>, tensor<index>, tensor<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %w = arith.constant dense<[1, 2, 3, 3000000000, -1]> : tensor<5xindex>
  %ww = arith.muli %w, %w : tensor<5xindex>
  %i = arith.index_cast %x : tensor<5xi64> to tensor<5xindex>
  %s = tensor.splat %k : tensor<5xindex>
  %a = arith.addi %i, %ww : tensor<5xindex>
  %b = arith.maxsi %a, %s : tensor<5xindex>
  %e = tensor.empty() : tensor<index>
  %init = linalg.fill ins(%k : index) outs(%e : tensor<index>) -> tensor<index>
  %sum = linalg.reduce { arith.addi } ins(%b : tensor<5xindex>) outs(%init : tensor<index>) dimensions = [0]
  %table = memref.get_global @table : memref<2xindex>
  scf.parallel (%r) = (%c0) to (%c2) step (%c1) {
    %own = memref.alloca() : memref<2xindex>
    %v = memref.load %table[%r] : memref<2xindex>
    memref.store %k, %own[%c0] : memref<2xindex>
    memref.store %k, %own[%c1] : memref<2xindex>
    memref.store %v, %own[%r] : memref<2xindex>
    %u = memref.load %own[%c0] : memref<2xindex>
    %old = memref.generic_atomic_rmw %total[%c0] : memref<1xindex> {
    ^bb0(%now: index):
      %next = arith.addi %now, %u : index
      memref.atomic_yield %next : index
    }
  }
  %t = tensor.extract %sum[] : tensor<index>
  %pair = tensor.from_elements %t, %k : tensor<2xindex>
  return %b, %sum, %pair : tensor<5xindex>, tensor<index>, tensor<2xindex>
}
