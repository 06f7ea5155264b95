// A 3x3 convolution of 64 images with 128 channels.
!x = tensor<64x128x58x58xf32>
!w = tensor<128x128x3x3xf32>
!y = tensor<64x128x56x56xf32>
func.func @main(%x: !x, %w: !w) -> !y {
  %zeros = arith.constant dense<0.0> : !y
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : !x, !w) outs(%zeros : !y) -> !y
  return %y : !y
}
