// A reduction over two loops whose order shows in the result.
func.func @main(%x: memref<$Kx$Mx$Nxi32>, %h: memref<$Mxi32>) {
  %c31 = arith.constant 31 : i32
  linalg.generic {indexing_maps = [affine_map<(n, m, k) -> (k, m, n)>, affine_map<(n, m, k) -> (m)>],
                  iterator_types = ["reduction", "parallel", "reduction"]} ins(%x : memref<$Kx$Mx$Nxi32>) outs(%h : memref<$Mxi32>) {
  ^bb0(%v: i32, %acc: i32):
    %p = arith.muli %acc, %c31 : i32
    %s = arith.addi %p, %v : i32
    linalg.yield %s : i32
  }
  return
}
