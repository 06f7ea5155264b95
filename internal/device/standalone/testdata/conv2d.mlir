// inputs: 2x3x9x7xf32 5x3x3x2xf32
// inputs: 1x1x2x2xf32 1x1x3x3xf32
func.func @conv(%x: tensor<?x?x?x?xf32>, %w: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %z = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x?x?x?xf32>
  %h = tensor.dim %x, %c2 : tensor<?x?x?x?xf32>
  %wd = tensor.dim %x, %c3 : tensor<?x?x?x?xf32>
  %f = tensor.dim %w, %c0 : tensor<?x?x?x?xf32>
  %kh = tensor.dim %w, %c2 : tensor<?x?x?x?xf32>
  %kw = tensor.dim %w, %c3 : tensor<?x?x?x?xf32>
  %h0 = arith.subi %h, %kh : index
  %oh = arith.addi %h0, %c1 : index
  %w0 = arith.subi %wd, %kw : index
  %ow = arith.addi %w0, %c1 : index
  %e = tensor.empty(%n, %f, %oh, %ow) : tensor<?x?x?x?xf32>
  %i = linalg.fill ins(%z : f32) outs(%e : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) outs(%i : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %y : tensor<?x?x?x?xf32>
}
