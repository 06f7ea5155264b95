// kernels: 2
// The three ops are one kernel, which has a second version for rows of whole vectors.
func.func @main(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  linalg.abs ins(%c : memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
