func.func @main(%x: memref<2x$Kx5x$Wxf32>, %w: memref<$Mx$Kx2x3xf32>, %y: memref<2x$Mx2x$Nxf32>) {
  linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[2, 1]> : vector<2xi64>}
    ins(%x, %w : memref<2x$Kx5x$Wxf32>, memref<$Mx$Kx2x3xf32>) outs(%y : memref<2x$Mx2x$Nxf32>)
  return
}
