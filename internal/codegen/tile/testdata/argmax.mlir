// The last greatest of small integers, beside their sum, over two loops.
#out = affine_map<(i, j, k) -> (i)>
func.func @main(%x: memref<$Mx$Nx$Kxi16>, %best: memref<$Mxi16>, %row: memref<$Mxi64>, %column: memref<$Mxindex>, %sum: memref<$Mxi16>) {
  linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, #out, #out, #out, #out], iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%x : memref<$Mx$Nx$Kxi16>) outs(%best, %row, %column, %sum : memref<$Mxi16>, memref<$Mxi64>, memref<$Mxindex>, memref<$Mxi16>) {
  ^bb0(%v: i16, %b: i16, %r: i64, %c: index, %s: i16):
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %wide = arith.index_cast %j : index to i64
    %wins = arith.cmpi sle, %b, %v : i16
    %b2 = arith.select %wins, %v, %b : i16
    %r2 = arith.select %wins, %wide, %r : i64
    %c2 = arith.select %wins, %k, %c : index
    %s2 = arith.addi %s, %v : i16
    linalg.yield %b2, %r2, %c2, %s2 : i16, i64, index, i16
  }
  return
}
