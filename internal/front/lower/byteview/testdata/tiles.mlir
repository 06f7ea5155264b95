// What MLIR's promotion makes: a buffer of bytes in a loop, for a tile whose size varies.
func.func @main(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c4) {
    %size = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    %tile = memref.subview %x[%i] [%size] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
    %bytes = memref.alloc() : memref<16xi8>
    %whole = memref.view %bytes[%c0][%c4] : memref<16xi8> to memref<?xf32>
    %part = memref.subview %whole[0] [%size] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    memref.copy %tile, %part : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
    linalg.mul ins(%part, %part : memref<?xf32, strided<[1]>>, memref<?xf32, strided<[1]>>) outs(%tile : memref<?xf32, strided<[1], offset: ?>>)
    memref.dealloc %bytes : memref<16xi8>
  }
  %total = arith.muli %n, %c4 : index
  %twice = arith.addi %total, %total : index
  %arena = memref.alloc(%twice) : memref<?xi8>
  %first = memref.view %arena[%c0][%n] : memref<?xi8> to memref<?xf32>
  %second = memref.view %arena[%total][%n] : memref<?xi8> to memref<?xf32>
  linalg.add ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%first : memref<?xf32>)
  linalg.mul ins(%first, %x : memref<?xf32>, memref<?xf32>) outs(%second : memref<?xf32>)
  linalg.sub ins(%first, %second : memref<?xf32>, memref<?xf32>) outs(%x : memref<?xf32>)
  %c1 = arith.constant 1 : index
  %quads = memref.view %arena[%c0][] : memref<?xi8> to memref<2xvector<4xf32>>
  %quad = memref.load %quads[%c1] : memref<2xvector<4xf32>>
  vector.store %quad, %x[%c0] : memref<?xf32>, vector<4xf32>
  return
}
