// A linear layer over any number of tokens.
func.func @main(%x: memref<?x384xf32>, %w: memref<384x384xf32>, %y: memref<?x384xf32>) {
  linalg.matmul ins(%x, %w : memref<?x384xf32>, memref<384x384xf32>) outs(%y : memref<?x384xf32>)
  return
}
