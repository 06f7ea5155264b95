func.func @main(%a: memref<$Kx$Mxf32>, %b: memref<$Nx$Kxf32>, %c: memref<$Nx$Mxf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<$Nx$Mxf32>)
  linalg.contract indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>]
    ins(%a, %b : memref<$Kx$Mxf32>, memref<$Nx$Kxf32>) outs(%c : memref<$Nx$Mxf32>)
  return
}
