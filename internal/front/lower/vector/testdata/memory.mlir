func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %f = arith.constant -7.0 : f32
  %v = arith.constant dense<[1.0, -2.0, 3.5, 4.0]> : vector<4xf32>
  %w = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, -6.0, 7.0, 8.0], [9.0, 10.0, 11.0, -12.0]]> : vector<3x4xf32>
  %u = arith.constant dense<[2.0, 0.5, -1.0]> : vector<3xf32>
  %x = arith.constant dense<[3, 0, 258, -1]> : vector<4xi32>
  %k = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %m = memref.alloc() : memref<3x4xf32>
  vector.transfer_write %w, %m[%c0, %c0] : vector<3x4xf32>, memref<3x4xf32>
  %r0 = vector.load %m[%c1, %c1] : memref<3x4xf32>, vector<3xf32>
  vector.print %r0 : vector<3xf32>
  %r1 = vector.transfer_read %m[%c1, %c2], %f : memref<3x4xf32>, vector<3x3xf32>
  vector.print %r1 : vector<3x3xf32>
  %r2 = vector.transfer_read %m[%c0, %c1], %f {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xf32>, vector<4x2xf32>
  vector.print %r2 : vector<4x2xf32>
  %r3 = vector.transfer_read %m[%c1, %c2], %f {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xf32>, vector<3x2xf32>
  vector.print %r3 : vector<3x2xf32>
  %box = vector.constant_mask [1, 3] : vector<2x4xi1>
  %r4 = vector.transfer_read %m[%c0, %c0], %f, %box {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xf32>, vector<4x2xf32>
  vector.print %r4 : vector<4x2xf32>
  %r5 = vector.mask %k { vector.transfer_read %m[%c2, %c0], %f : memref<3x4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.print %r5 : vector<4xf32>
  %r6 = vector.maskedload %m[%c1, %c0], %k, %v : memref<3x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r6 : vector<4xf32>
  %r7 = vector.expandload %m[%c1, %c0], %k, %v : memref<3x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r7 : vector<4xf32>
  %places = arith.constant dense<[2, 100, 0, 3]> : vector<4xi32>
  %r8 = vector.gather %m[%c2, %c0] [%places], %k, %v : memref<3x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r8 : vector<4xf32>
  vector.maskedstore %m[%c0, %c0], %k, %v : memref<3x4xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%c1, %c0], %k, %v : memref<3x4xf32>, vector<4xi1>, vector<4xf32>
  vector.scatter %m[%c2, %c0] [%places], %k, %v : memref<3x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %r9 = vector.transfer_read %m[%c0, %c0], %f : memref<3x4xf32>, vector<3x4xf32>
  vector.print %r9 : vector<3x4xf32>
  vector.store %u, %m[%c0, %c1] : memref<3x4xf32>, vector<3xf32>
  vector.transfer_write %v, %m[%c1, %c3] {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<3x4xf32>
  %r10 = vector.transfer_read %m[%c0, %c0], %f : memref<3x4xf32>, vector<3x4xf32>
  vector.print %r10 : vector<3x4xf32>
  %whole = vector.type_cast %m : memref<3x4xf32> to memref<3xvector<4xf32>>
  %r11 = vector.load %whole[%c1] : memref<3xvector<4xf32>>, vector<4xf32>
  vector.print %r11 : vector<4xf32>
  %t = arith.constant dense<9.0> : tensor<2x3xf32>
  %written = vector.transfer_write %v, %t[%c1, %c0], %k : vector<4xf32>, tensor<2x3xf32>
  %r12 = vector.transfer_read %written[%c0, %c0], %f : tensor<2x3xf32>, vector<2x4xf32>
  vector.print %r12 : vector<2x4xf32>
  %r13 = vector.transfer_read %t[%c1, %c0], %f : tensor<2x3xf32>, vector<3xf32>
  vector.print %r13 : vector<3xf32>
  return
}
