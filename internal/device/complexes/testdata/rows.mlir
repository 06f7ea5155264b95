!c = complex<f32>
func.func @main(%x: tensor<2x6x!c>, %at: tensor<2x1xi32>) -> (tensor<2x6x!c>, tensor<2x6x!c>, tensor<8x6x!c>, tensor<2x6xf32>) {
  %last = tensor.empty() : tensor<2x!c>
  %products:2 = iree_linalg_ext.scan dimension(1) inclusive(true) ins(%x : tensor<2x6x!c>) outs(%x, %last : tensor<2x6x!c>, tensor<2x!c>) {
  ^bb0(%a: !c, %b: !c):
    %p = complex.mul %a, %b : !c
    iree_linalg_ext.yield %p : !c
  } -> tensor<2x6x!c>, tensor<2x!c>
  %sorted = iree_linalg_ext.sort dimension(1) outs(%x : tensor<2x6x!c>) {
  ^bb0(%a: !c, %b: !c):
    %u = complex.im %a : !c
    %v = complex.im %b : !c
    %less = arith.cmpf olt, %u, %v : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<2x6x!c>
  %zeros = arith.constant dense<(0.0,0.0)> : tensor<8x6x!c>
  %sums = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%x, %at : tensor<2x6x!c>, tensor<2x1xi32>) outs(%zeros : tensor<8x6x!c>) {
  ^bb0(%a: !c, %b: !c):
    %s = complex.add %a, %b : !c
    iree_linalg_ext.yield %s : !c
  } -> tensor<8x6x!c>
  %empty = tensor.empty() : tensor<2x6xf32>
  %halves = linalg.map ins(%x : tensor<2x6x!c>) outs(%empty : tensor<2x6xf32>) (%z: !c, %unused: f32) {
    %re = complex.re %z : !c
    %h = arith.truncf %re : f32 to f16
    %w = complex.create %h, %h : complex<f16>
    %square = complex.mul %w, %w : complex<f16>
    %n = complex.neg %square : complex<f16>
    %im = complex.im %n : complex<f16>
    %r = arith.extf %im : f16 to f32
    linalg.yield %r : f32
  }
  return %products#0, %sorted, %sums, %halves : tensor<2x6x!c>, tensor<2x6x!c>, tensor<8x6x!c>, tensor<2x6xf32>
}
