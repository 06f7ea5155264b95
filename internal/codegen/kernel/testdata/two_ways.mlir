// kernels: 2
// The second op reads the first's result at two different addresses.
func.func @main(%a: memref<9x9xf32>, %b: memref<9x9xf32>, %c: memref<9x9xf32>) {
  linalg.abs ins(%a : memref<9x9xf32>) outs(%b : memref<9x9xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<add>
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]
    ins(%b, %b : memref<9x9xf32>, memref<9x9xf32>) outs(%c : memref<9x9xf32>)
  return
}
