// Accumulates in place, then adds a bias along each axis.
func.func @main(%a: memref<$Mx$Kxf32>, %b: memref<$Kx$Nxf32>, %c: memref<$Mx$Nxf32>, %u: memref<$Mxf32>, %v: memref<$Nxf32>) {
  linalg.matmul ins(%a, %b : memref<$Mx$Kxf32>, memref<$Kx$Nxf32>) outs(%c : memref<$Mx$Nxf32>)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]} ins(%u, %v : memref<$Mxf32>, memref<$Nxf32>) outs(%c : memref<$Mx$Nxf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %z, %p : f32
    linalg.yield %s : f32
  }
  return
}
