// Each stage changes what an earlier one has read, so none may be recomputed.
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: memref<$Mx$Nxi32>, %y: memref<$Mx$Nxi32>, %s: memref<$Mxi32>) {
  linalg.add ins(%x, %y : memref<$Mx$Nxi32>, memref<$Mx$Nxi32>) outs(%y : memref<$Mx$Nxi32>)
  linalg.reduce { arith.addi } ins(%y : memref<$Mx$Nxi32>) outs(%s : memref<$Mxi32>) dimensions = [1]
  linalg.generic {indexing_maps = [#row, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%s, %y : memref<$Mxi32>, memref<$Mx$Nxi32>) outs(%x : memref<$Mx$Nxi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    %p = arith.muli %a, %b : i32
    %q = arith.subi %p, %c : i32
    linalg.yield %q : i32
  }
  return
}
