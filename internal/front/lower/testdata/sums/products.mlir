// Each result is a * b + c.
func.func @main(%a: tensor<1x1xELEM>, %b: tensor<1x1xELEM>, %c: tensor<1x1xELEM>) -> (tensor<1x1xELEM>, ELEM, ELEM, tensor<1x1xELEM>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %matmul = linalg.matmul ins(%a, %b : tensor<1x1xELEM>, tensor<1x1xELEM>) outs(%c : tensor<1x1xELEM>) -> tensor<1x1xELEM>

  %x = tensor.extract %a[%c0, %c0] : tensor<1x1xELEM>
  %y = tensor.extract %b[%c0, %c0] : tensor<1x1xELEM>
  %z = tensor.extract %c[%c0, %c0] : tensor<1x1xELEM>
  %parallel = scf.parallel (%j) = (%c0) to (%c1) step (%c1) init (%z) -> ELEM {
    %v = arith.mulf %x, %y : ELEM
    scf.reduce(%v : ELEM) {
    ^bb0(%p: ELEM, %q: ELEM):
      %sum = arith.addf %p, %q : ELEM
      scf.reduce.return %sum : ELEM
    }
  }
  %u = vector.broadcast %x : ELEM to vector<1xELEM>
  %v = vector.broadcast %y : ELEM to vector<1xELEM>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]} %u, %v, %z : vector<1xELEM>, vector<1xELEM> into ELEM

  // A product that is an op of its own is rounded, though it is fused.
  %rounded = linalg.mul ins(%a, %b : tensor<1x1xELEM>, tensor<1x1xELEM>) outs(%c : tensor<1x1xELEM>) -> tensor<1x1xELEM>
  %terms = tensor.expand_shape %rounded [[0], [1, 2]] output_shape [1, 1, 1] : tensor<1x1xELEM> into tensor<1x1x1xELEM>
  %apart = linalg.reduce { arith.addf } ins(%terms : tensor<1x1x1xELEM>) outs(%c : tensor<1x1xELEM>) dimensions = [2]
  return %matmul, %parallel, %dot, %apart : tensor<1x1xELEM>, ELEM, ELEM, tensor<1x1xELEM>
}
