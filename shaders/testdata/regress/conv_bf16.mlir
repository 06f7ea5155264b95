// Rounding to a 16-bit float takes many instructions. Priced as few, it led to huge tiles and over 500 KB of SPIR-V.
func.func @main(%a: memref<1x15x4x18xbf16>, %w: memref<?x15x1x5xbf16>, %o: memref<1x?x4x5xbf16>) {
  linalg.conv_2d_nchw_fchw {strides = dense<[1, 3]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>} ins(%a, %w : memref<1x15x4x18xbf16>, memref<?x15x1x5xbf16>) outs(%o : memref<1x?x4x5xbf16>)
  return
}
