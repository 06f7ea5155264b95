func.func @main(%x: memref<2x5x$Wx$Kx$I>, %w: memref<2x3x$Kx$Mx$I>, %y: memref<2x4x$Nx$Mx$O>) {
  linalg.conv_2d_nhwc_hwcf ins(%x, %w : memref<2x5x$Wx$Kx$I>, memref<2x3x$Kx$Mx$I>) outs(%y : memref<2x4x$Nx$Mx$O>)
  return
}
