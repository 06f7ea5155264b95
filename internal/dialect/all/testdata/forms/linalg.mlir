module {
  func.func @f(%arg0: tensor<4x4xf32>, %arg1: tensor<4x4xi1>, %arg2: tensor<4x4xi32>, %arg3: f64, %arg4: i32, %arg5: tensor<4xf32>, %arg6: tensor<2x2x3x2xf32>, %arg7: f32, %arg8: index, %arg9: tensor<4x4xbf16>, %arg10: tensor<4x4xf16>, %arg11: tensor<4x4xindex>, %arg12: memref<4x4xf32>) {
    %1 = linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %mapped = linalg.map { arith.subf } ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>)
    %reduced = linalg.reduce { arith.subf } ins(%arg0 : tensor<4x4xf32>) outs(%arg5 : tensor<4xf32>) dimensions = [0] 
    %transposed = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0] 
    %broadcasted = linalg.broadcast ins(%arg5 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [0] 
    %pack = linalg.pack %arg0 padding_value(%arg7 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %arg6 : tensor<4x4xf32> -> tensor<2x2x3x2xf32>
    %unpack = linalg.unpack %arg6 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %arg0 : tensor<2x2x3x2xf32> -> tensor<4x4xf32>
    %2 = linalg.softmax dimension(1) ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    linalg.softmax dimension(1) ins(%arg12 : memref<4x4xf32>) outs(%arg12 : memref<4x4xf32>)
    %3 = linalg.fill ins(%arg7 : f32) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    return
  }
}

