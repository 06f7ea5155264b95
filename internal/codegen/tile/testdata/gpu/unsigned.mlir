// A batch of products with both factors transposed.
func.func @main(%a: memref<2x$Kx$Mxi8>, %b: memref<2x$Nx$Kxi8>, %c: memref<2x$Mx$Nxi32>) {
  linalg.generic {indexing_maps = [affine_map<(b, i, j, k) -> (b, k, i)>, affine_map<(b, i, j, k) -> (b, j, k)>, affine_map<(b, i, j, k) -> (b, i, j)>],
                  iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<2x$Kx$Mxi8>, memref<2x$Nx$Kxi8>) outs(%c : memref<2x$Mx$Nxi32>) {
  ^bb0(%x: i8, %y: i8, %z: i32):
    %u = arith.extui %x : i8 to i32
    %v = arith.extui %y : i8 to i32
    %p = arith.muli %v, %u : i32
    %s = arith.addi %z, %p : i32
    linalg.yield %s : i32
  }
  return
}
