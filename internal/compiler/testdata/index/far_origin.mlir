// Loops far from zero address small buffers: nested, on tensors, with a private array, and through a view.
// call: 3x4xi64=0 3xi64=0 i64=5000000000
// call: 3x4xi64=0 3xi64=0 i64=2147483646
// call: 3x4xi64=0 3xi64=0 i64=-7
func.func @main(%out: memref<3x4xindex>, %init: tensor<3xindex>, %from: index) -> tensor<3xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  affine.for %i = %from to affine_map<()[s] -> (s + 3)>()[%from] {
    affine.for %j = 4294967294 to 4294967298 {
      %v = affine.apply affine_map<(i, j) -> (i floordiv 2 + j mod 1000 + (i - j) ceildiv 7)>(%i, %j)
      affine.store %v, %out[%i - symbol(%from), %j - 4294967294] : memref<3x4xindex>
    }
  }
  %to = arith.addi %from, %c3 : index
  %r = scf.forall (%i) = (%from) to (%to) step (1) shared_outs(%o = %init) -> tensor<3xindex> {
    %k = arith.subi %i, %from : index
    %few = arith.andi %i, %c3 : index
    %size = arith.addi %few, %c1 : index
    %own = memref.alloca(%size) : memref<?xindex>
    memref.store %i, %own[%few] : memref<?xindex>
    %v = memref.load %own[%few] : memref<?xindex>
    %one = tensor.splat %v : tensor<1xindex>
    scf.forall.in_parallel { tensor.parallel_insert_slice %one into %o[%k] [1] [1] : tensor<1xindex> into tensor<3xindex> }
  }
  return %r : tensor<3xindex>
}
