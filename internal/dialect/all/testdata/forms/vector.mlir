module {
  func.func @f(%arg0: memref<8x8xf32>, %arg1: tensor<8x8xf32>, %arg2: index, %arg3: f32, %arg4: vector<4xf32>, %arg5: vector<4x4xf32>, %arg6: vector<4xi1>, %arg7: vector<4xi32>, %arg8: vector<f32>) {
    %0 = vector.load %arg0[%arg2, %arg2] {alignment = 16 : i64} : memref<8x8xf32>, vector<4xf32>
    vector.store %arg4, %arg0[%arg2, %arg2] {nontemporal = true} : memref<8x8xf32>, vector<4xf32>
    %1 = vector.extract %arg5[%arg2, 1] : f32 from vector<4x4xf32>
    %2 = vector.insert %arg4, %arg5 [1] : vector<4xf32> into vector<4x4xf32>
    %3 = vector.from_elements %arg3, %arg3 : vector<2xf32>
    %4:4 = vector.to_elements %arg4 : vector<4xf32>
    %5 = vector.broadcast %arg3 : f32 to vector<4xf32>
    %6 = vector.extract_strided_slice %arg5 {offsets = [1], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
    %7 = vector.insert_strided_slice %arg4, %arg5 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<4x4xf32>
    %8 = vector.shape_cast %arg5 : vector<4x4xf32> to vector<16xf32>
    %9 = vector.transpose %arg5, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
    %10 = vector.shuffle %arg4, %arg4 [0, 5] : vector<4xf32>, vector<4xf32>
    %11 = vector.fma %arg4, %arg4, %arg4 : vector<4xf32>
    %12 = vector.reduction <add>, %arg4, %arg3 fastmath<fast> : vector<4xf32> into f32
    %13 = vector.reduction <maxnumf>, %arg4 : vector<4xf32> into f32
    %14 = vector.multi_reduction <add>, %arg5, %arg4 [1] : vector<4x4xf32> to vector<4xf32>
    %15 = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg4, %arg4, %arg3 {foo} : vector<4xf32>, vector<4xf32> into f32
    %16 = vector.outerproduct %arg4, %arg4, %arg5 {kind = #vector.kind<add>} : vector<4xf32>, vector<4xf32>
    %17 = vector.outerproduct %arg4, %arg3 : vector<4xf32>, f32
    %18 = vector.maskedload %arg0[%arg2, %arg2], %arg6, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg2, %arg2], %arg6, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
    %19 = vector.gather %arg0[%arg2, %arg2] [%arg7], %arg6, %arg4 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg0[%arg2, %arg2] [%arg7], %arg6, %arg4 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %20 = vector.scatter %arg1[%arg2, %arg2] [%arg7], %arg6, %arg4 : tensor<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
    %21 = vector.expandload %arg0[%arg2, %arg2], %arg6, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg0[%arg2, %arg2], %arg6, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
    %22 = vector.constant_mask [2] : vector<4xi1>
    %23 = vector.create_mask %arg2 : vector<4xi1>
    %24 = vector.step : vector<4xindex>
    %25 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %arg6 : memref<8x8xf32>, vector<4xf32>
    %26 = vector.transfer_write %arg4, %arg1[%arg2, %arg2] {in_bounds = [true]} : vector<4xf32>, tensor<8x8xf32>
    %27 = vector.type_cast %arg0 : memref<8x8xf32> to memref<vector<8x8xf32>>
    %28 = vector.bitcast %arg4 : vector<4xf32> to vector<8xf16>
    %29 = vector.interleave %arg4, %arg4 : vector<4xf32> -> vector<8xf32>
    %res1, %res2 = vector.deinterleave %arg4 : vector<4xf32> -> vector<2xf32>
    %30 = vector.mask %arg6 { vector.transfer_read %arg0[%arg2, %arg2], %arg3 : memref<8x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    %dest, %accumulated_value = vector.scan <add>, %arg5, %arg4 {inclusive = true, reduction_dim = 0 : i64} : vector<4x4xf32>, vector<4xf32>
    vector.print %arg4 : vector<4xf32>
    vector.print %arg3 : f32 punctuation <comma>
    vector.print punctuation <open>
    vector.print str "hi"
    return
  }
}
