// Bytes by signed weights of four bits, two to a byte.
func.func @main(%x: memref<$Mx$Kx2x16xi8>, %q: memref<$Nx$Kx16xi8>, %y: memref<$Mx$Nxi32>) {
  linalg.generic {indexing_maps = [affine_map<(m, n, b, h, j) -> (m, b, h, j)>, affine_map<(m, n, b, h, j) -> (n, b, j)>, affine_map<(m, n, b, h, j) -> (m, n)>],
                  iterator_types = ["parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%x, %q : memref<$Mx$Kx2x16xi8>, memref<$Nx$Kx16xi8>) outs(%y : memref<$Mx$Nxi32>) {
  ^bb0(%a: i8, %byte: i8, %sum: i32):
    %c4 = arith.constant 4 : i8
    %half = linalg.index 3 : index
    %h = arith.index_cast %half : index to i8
    %by = arith.muli %h, %c4 : i8
    %top = arith.shli %byte, %by : i8
    %nibble = arith.shrsi %top, %c4 : i8
    %weight = arith.extsi %nibble : i8 to i32
    %wide = arith.extsi %a : i8 to i32
    %term = arith.muli %wide, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  }
  return
}
