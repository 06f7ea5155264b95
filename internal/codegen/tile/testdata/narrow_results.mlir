// Results of 8 and 16 bits, one of them updated in place, and one transposed.
#id = affine_map<(i, j) -> (i, j)>
func.func @main(%x: memref<$Mx$Nxi32>, %bytes: memref<$Mx$Nxi8>, %halves: memref<$Mx$Nxf16>, %turned: memref<$Nx$Mxi16>) {
  linalg.generic {indexing_maps = [#id, #id, #id, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<$Mx$Nxi32>) outs(%bytes, %halves, %turned : memref<$Mx$Nxi8>, memref<$Mx$Nxf16>, memref<$Nx$Mxi16>) {
  ^bb0(%v: i32, %b: i8, %h: f16, %t: i16):
    %byte = arith.trunci %v : i32 to i8
    %b2 = arith.subi %byte, %b : i8
    %h2 = arith.sitofp %v : i32 to f16
    %t2 = arith.extsi %b2 : i8 to i16
    linalg.yield %b2, %h2, %t2 : i8, f16, i16
  }
  return
}
