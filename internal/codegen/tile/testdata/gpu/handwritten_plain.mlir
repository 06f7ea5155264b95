// What handwritten.mlir computes.
func.func @main(%a: memref<$Mx$Kxf16>, %b: memref<$Mx$Kxf16>, %c: memref<$Mx$Mxf32>, %h: memref<$Mx$Mxf16>) {
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
    ins(%a, %b : memref<$Mx$Kxf16>, memref<$Mx$Kxf16>) outs(%c : memref<$Mx$Mxf32>)
  %half = arith.constant 1.5 : f16
  linalg.fill ins(%half : f16) outs(%h : memref<$Mx$Mxf16>)
  %two = arith.constant 2.0 : f16
  linalg.fill ins(%two : f16) outs(%a : memref<$Mx$Kxf16>)
  return
}
