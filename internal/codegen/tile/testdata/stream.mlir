// The output is part of a wider buffer, whose other elements must stay.
func.func @main(%a: memref<$Mx$Nxf32>, %b: memref<$Mx$Nxf32>, %c: memref<75x80xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %a, %c0 : memref<$Mx$Nxf32>
  %n = memref.dim %a, %c1 : memref<$Mx$Nxf32>
  %part = memref.subview %c[0, 0] [%m, %n] [1, 1] : memref<75x80xf32> to memref<?x?xf32, strided<[80, 1]>>
  linalg.mul ins(%a, %b : memref<$Mx$Nxf32>, memref<$Mx$Nxf32>) outs(%part : memref<?x?xf32, strided<[80, 1]>>)
  linalg.sub ins(%a, %b : memref<$Mx$Nxf32>, memref<$Mx$Nxf32>) outs(%b : memref<$Mx$Nxf32>)
  return
}
