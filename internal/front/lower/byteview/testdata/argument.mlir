// The caller's bytes, as several types. The second argument is also read as bytes, and the third has a dynamic size.
func.func @main(%words: memref<64xi8>, %mixed: memref<31xi8>, %some: memref<?xi8>, %x: memref<4xf32>) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %floats = memref.view %words[%c16][] : memref<64xi8> to memref<4xf32>
  memref.copy %x, %floats : memref<4xf32> to memref<4xf32>
  %longs = memref.view %words[%c8][] : memref<64xi8> to memref<2xi64>
  %pairs = memref.view %words[%c16][] : memref<64xi8> to memref<2xcomplex<f32>>
  %z = memref.load %pairs[%c1] : memref<2xcomplex<f32>>
  %conj = complex.conj %z : complex<f32>
  memref.store %conj, %pairs[%c0] : memref<2xcomplex<f32>>
  %odd = memref.view %mixed[%c3][] : memref<31xi8> to memref<2xi64>
  linalg.add ins(%longs, %odd : memref<2xi64>, memref<2xi64>) outs(%odd : memref<2xi64>)
  %tail = memref.view %mixed[%c16][] : memref<31xi8> to memref<12xi8>
  %halves = memref.view %tail[%c4][] : memref<12xi8> to memref<4xf16>
  linalg.copy ins(%x : memref<4xf32>) outs(%halves : memref<4xf16>)
  %byte = memref.load %mixed[%c8] : memref<31xi8>

  %size = memref.dim %some, %c0 : memref<?xi8>
  %count = arith.divui %size, %c4 : index
  %counts = memref.view %some[%c0][%count] : memref<?xi8> to memref<?xi32>
  linalg.mul ins(%counts, %counts : memref<?xi32>, memref<?xi32>) outs(%counts : memref<?xi32>)
  return %byte : i8
}
