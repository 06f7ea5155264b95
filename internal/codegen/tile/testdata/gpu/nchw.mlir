// Windows of two shapes, the second with a stride.
func.func @main(%x: memref<2x$Kx6x$Wx$I>, %w: memref<$Mx$Kx3x3x$I>, %y: memref<2x$Mx4x$Nx$O>,
                %image: memref<1x$Kx13x12x$I>, %filter: memref<$Mx$Kx5x2x$I>, %z: memref<1x$Mx5x6x$O>) {
  linalg.conv_2d_nchw_fchw ins(%x, %w : memref<2x$Kx6x$Wx$I>, memref<$Mx$Kx3x3x$I>) outs(%y : memref<2x$Mx4x$Nx$O>)
  linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>} ins(%image, %filter : memref<1x$Kx13x12x$I>, memref<$Mx$Kx5x2x$I>) outs(%z : memref<1x$Mx5x6x$O>)
  return
}
