!c = complex<f32>
memref.global "private" constant @ones : memref<4x!c> = dense<(1.0,-2.0)>
func.func @main(%x: memref<?x4x!c>, %y: memref<4x4x!c>, %t: tensor<4x!c>) -> (tensor<4x!c>, memref<2x2x!c>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %top = memref.subview %x[1, 0] [4, 4] [1, 1] : memref<?x4x!c> to memref<4x4x!c, strided<[4, 1], offset: 4>>
  %turned = memref.transpose %top (i, j) -> (j, i) : memref<4x4x!c, strided<[4, 1], offset: 4>> to memref<4x4x!c, strided<[1, 4], offset: 4>>
  linalg.matmul ins(%top, %turned : memref<4x4x!c, strided<[4, 1], offset: 4>>, memref<4x4x!c, strided<[1, 4], offset: 4>>) outs(%y : memref<4x4x!c>)
  linalg.mul ins(%x, %x : memref<?x4x!c>, memref<?x4x!c>) outs(%x : memref<?x4x!c>)
  %flat = memref.collapse_shape %y [[0, 1]] : memref<4x4x!c> into memref<16x!c>
  %diagonal = memref.reinterpret_cast %flat to offset: [%c0], sizes: [4], strides: [5] : memref<16x!c> to memref<4x!c, strided<[5], offset: ?>>
  %ones = memref.get_global @ones : memref<4x!c>
  affine.for %i = 0 to 4 {
    %a = affine.load %diagonal[%i] : memref<4x!c, strided<[5], offset: ?>>
    %b = affine.load %ones[3 - %i] : memref<4x!c>
    %s = complex.div %a, %b : !c
    affine.store %s, %diagonal[%i] : memref<4x!c, strided<[5], offset: ?>>
  }
  %snapshot = bufferization.to_tensor %diagonal : memref<4x!c, strided<[5], offset: ?>> to tensor<4x!c>
  %first = memref.subview %x[0, 0] [1, 4] [1, 1] : memref<?x4x!c> to memref<4x!c, strided<[1]>>
  bufferization.materialize_in_destination %t in writable %first : (tensor<4x!c>, memref<4x!c, strided<[1]>>) -> ()
  %copy = memref.alloc() : memref<4x!c>
  memref.copy %diagonal, %copy : memref<4x!c, strided<[5], offset: ?>> to memref<4x!c>
  %square = memref.expand_shape %copy [[0, 1]] output_shape [2, 2] : memref<4x!c> into memref<2x2x!c>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned
    : memref<4x4x!c, strided<[1, 4], offset: 4>> -> memref<!c>, index, index, index, index, index
  %sum = arith.addi %offset, %strides#1 : index
  return %snapshot, %square, %sum : tensor<4x!c>, memref<2x2x!c>, index
}
