// kernels: 2
// The second op writes what other invocations of the first still read.
func.func @main(%a: memref<9x9xf32>, %b: memref<9x9xf32>, %c: memref<9x9xf32>) {
  linalg.matmul ins(%a, %b : memref<9x9xf32>, memref<9x9xf32>) outs(%c : memref<9x9xf32>)
  linalg.abs ins(%c : memref<9x9xf32>) outs(%a : memref<9x9xf32>)
  return
}
