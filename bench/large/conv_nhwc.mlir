// A 3x3 convolution of 64 images with 128 channels.
!x = tensor<64x58x58x128xf32>
!w = tensor<3x3x128x128xf32>
!y = tensor<64x56x56x128xf32>
func.func @main(%x: !x, %w: !w) -> !y {
  %zeros = arith.constant dense<0.0> : !y
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !x, !w) outs(%zeros : !y) -> !y
  return %y : !y
}
