func.func @main(%x: tensor<?x64xELEM>, %z: tensor<?xELEM>) -> (tensor<?xELEM>, tensor<?xELEM>, tensor<1x1x1x1xELEM>, ELEM, ELEM, ELEM, ELEM, ELEM) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : ELEM
  %n = tensor.dim %x, %c0 : tensor<?x64xELEM>
  %scan:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<?x64xELEM>) outs(%x, %z : tensor<?x64xELEM>, tensor<?xELEM>) {
  ^bb0(%p: ELEM, %v: ELEM):
    %sum = arith.addf %p, %v : ELEM
    tm_tensor.yield %sum : ELEM
  } -> tensor<?x64xELEM>, tensor<?xELEM>

  %tiled = scf.forall (%i) in (%n) shared_outs(%all = %z) -> tensor<?xELEM> {
    %in = tensor.extract_slice %x[%i, 0] [1, 64] [1, 1] : tensor<?x64xELEM> to tensor<1x64xELEM>
    %out = tensor.extract_slice %all[%i] [1] [1] : tensor<?xELEM> to tensor<1xELEM>
    %sum = linalg.reduce { arith.addf } ins(%in : tensor<1x64xELEM>) outs(%out : tensor<1xELEM>) dimensions = [1]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %all[%i] [1] [1] : tensor<1xELEM> into tensor<?xELEM>
    }
  }

  %row = tensor.extract_slice %x[0, 0] [1, 64] [1, 1] : tensor<?x64xELEM> to tensor<64xELEM>
  %image = tensor.expand_shape %row [[0, 1, 2, 3]] output_shape [1, 8, 8, 1] : tensor<64xELEM> into tensor<1x8x8x1xELEM>
  %window = tensor.empty() : tensor<8x8xELEM>
  %none = arith.constant dense<0.0> : tensor<1x1x1x1xELEM>
  %pooled = linalg.pooling_nhwc_sum ins(%image, %window : tensor<1x8x8x1xELEM>, tensor<8x8xELEM>)
    outs(%none : tensor<1x1x1x1xELEM>) -> tensor<1x1x1x1xELEM>

  %v = vector.transfer_read %row[%c0], %zero {in_bounds = [true]} : tensor<64xELEM>, vector<64xELEM>
  %reduced = vector.reduction <add>, %v : vector<64xELEM> into ELEM
  %multi = vector.multi_reduction <add>, %v, %zero [0] : vector<64xELEM> to ELEM
  %start = arith.constant dense<0.0> : vector<ELEM>
  %running:2 = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0} : vector<64xELEM>, vector<ELEM>
  %scanned = vector.extract %running#0[63] : ELEM from vector<64xELEM>
  %ones = arith.constant dense<1.0> : vector<64xELEM>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]} %v, %ones, %zero : vector<64xELEM>, vector<64xELEM> into ELEM

  %constant = arith.constant dense<1.0> : tensor<64xELEM>
  %big = arith.constant dense<BIG.0> : tensor<ELEM>
  %folded = linalg.reduce { arith.addf } ins(%constant : tensor<64xELEM>) outs(%big : tensor<ELEM>) dimensions = [0]
  %value = tensor.extract %folded[] : tensor<ELEM>
  return %scan#1, %tiled, %pooled, %reduced, %multi, %scanned, %dot, %value
    : tensor<?xELEM>, tensor<?xELEM>, tensor<1x1x1x1xELEM>, ELEM, ELEM, ELEM, ELEM, ELEM
}
