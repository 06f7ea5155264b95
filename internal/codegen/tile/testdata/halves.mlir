// One part of a buffer is computed from another, backwards, and rows of a narrow type are summed.
func.func @main(%x: memref<$Mx$Nxi32>, %bytes: memref<$Mx$Nxi8>, %sums: memref<$Mxi8>, %y: memref<22xf32>) {
  %low = memref.subview %y[0] [11] [1] : memref<22xf32> to memref<11xf32, strided<[1]>>
  %high = memref.subview %y[11] [11] [1] : memref<22xf32> to memref<11xf32, strided<[1], offset: 11>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (10 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%low : memref<11xf32, strided<[1]>>) outs(%high : memref<11xf32, strided<[1], offset: 11>>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.subf %a, %b : f32
    linalg.yield %c : f32
  }
  linalg.copy ins(%x : memref<$Mx$Nxi32>) outs(%bytes : memref<$Mx$Nxi8>)
  linalg.reduce { arith.addi } ins(%bytes : memref<$Mx$Nxi8>) outs(%sums : memref<$Mxi8>) dimensions = [1]
  return
}
