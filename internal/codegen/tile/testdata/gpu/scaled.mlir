// Bytes with a scale for each 32, decoded to f16.
func.func @main(%x: memref<$Mx$Kx32xf16>, %q: memref<$Nx$Kx32xi8>, %scales: memref<$Nx$Kxf16>, %y: memref<$Mx$Nxf32>) {
  linalg.generic {indexing_maps = [affine_map<(m, n, b, j) -> (m, b, j)>, affine_map<(m, n, b, j) -> (n, b, j)>,
                                   affine_map<(m, n, b, j) -> (n, b)>, affine_map<(m, n, b, j) -> (m, n)>],
                  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %q, %scales : memref<$Mx$Kx32xf16>, memref<$Nx$Kx32xi8>, memref<$Nx$Kxf16>) outs(%y : memref<$Mx$Nxf32>) {
  ^bb0(%a: f16, %byte: i8, %scale: f16, %sum: f32):
    %float = arith.sitofp %byte : i8 to f16
    %scaled = arith.mulf %float, %scale : f16
    %weight = arith.extf %scaled : f16 to f32
    %wide = arith.extf %a : f16 to f32
    %term = arith.mulf %wide, %weight : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  }
  return
}
