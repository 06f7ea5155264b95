// Temporaries that take each other's place, as a memory planner lays them out.
func.func @main(%x: memref<4x4xf32>, %out: memref<4x4xf32>) -> (tensor<8xi32>, memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %arena = memref.alloc() : memref<256xi8>
  %a = memref.view %arena[%c0][] : memref<256xi8> to memref<4x4xf32>
  %b = memref.view %arena[%c64][] : memref<256xi8> to memref<4x4xf32>
  %bits = memref.view %arena[%c32][] : memref<256xi8> to memref<8xi32>
  %across = memref.view %arena[%c32][] : memref<256xi8> to memref<4x4xf32>
  %apart = memref.view %arena[%c128][] : memref<256xi8> to memref<4x4xf32>
  memref.copy %x, %a : memref<4x4xf32> to memref<4x4xf32>
  linalg.fill ins(%zero : f32) outs(%b : memref<4x4xf32>)
  linalg.matmul ins(%a, %x : memref<4x4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  linalg.add ins(%across, %x : memref<4x4xf32>, memref<4x4xf32>) outs(%apart : memref<4x4xf32>)
  linalg.mul ins(%apart, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%out : memref<4x4xf32>)
  %t = bufferization.to_tensor %bits : memref<8xi32> to tensor<8xi32>
  %row = memref.view %arena[%c64][] : memref<256xi8> to memref<4xf32>
  return %t, %row : tensor<8xi32>, memref<4xf32>
}
