#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<()[s0] -> (s0 * 2)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d2, d3)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map8 = affine_map<(d0, d1, d2, d3) -> ()>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map11 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map12 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map13 = affine_map<(d0, d1, d2) -> (d2)>
module {
  func.func @main(%arg0: tensor<2x?xi64>, %arg1: tensor<2x?xi64>) -> tensor<2x?x20xf32> {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c20 = arith.constant 20 : index
    %c32 = arith.constant 32 : index
    %cst = arith.constant 0.000000e+00 : f32
    %c-1 = arith.constant -1 : index
    %c0_i8 = arith.constant 0 : i8
    %c4_i64 = arith.constant 4 : i64
    %cst_0 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_1 = arith.constant 1.000000e+00 : f32
    %cst_2 = arith.constant 5.000000e-01 : f32
    %cst_3 = arith.constant dense_resource<torch_tensor_20_16_torch.float32> : tensor<20x16xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_32_16_torch.float32> : tensor<32x16xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_48_16_torch.float32> : tensor<48x16xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_48_torch.float32> : tensor<48xf32>
    %cst_7 = arith.constant 0xFFF0000000000000 : f64
    %cst_8 = arith.constant 0.59460355750136051 : f64
    %cst_9 = arith.constant 1.000000e-05 : f64
    %cst_10 = arith.constant dense_resource<torch_tensor_16_torch.float32> : tensor<16xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_16_torch.float32_1> : tensor<16xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_24_16_torch.float32> : tensor<24x16xf32>
    %cst_13 = arith.constant dense_resource<torch_tensor_24_torch.float32> : tensor<24xf32>
    %cst_14 = arith.constant dense_resource<torch_tensor_20_24_torch.float32> : tensor<20x24xf32>
    %cst_15 = arith.constant dense_resource<torch_tensor_20_torch.float32> : tensor<20xf32>
    %cst_16 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_17 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_18 = arith.constant 1.600000e+01 : f32
    %cst_19 = arith.constant 1.41421354 : f32
    %c2_i64 = arith.constant 2 : i64
    %c1_i64 = arith.constant 1 : i64
    %c1 = arith.constant 1 : index
    %c0_i64 = arith.constant 0 : i64
    %cst_20 = arith.constant dense_resource<torch_tensor_32_32_torch.uint8> : tensor<32x32xi8>
    %dim = tensor.dim %arg0, %c1 : tensor<2x?xi64>
    %0 = arith.index_cast %dim : index to i64
    %1 = tensor.empty(%dim) : tensor<2x?x16xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x?xi64>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %135 = arith.index_cast %in : i64 to index
      %136 = linalg.index 2 : index
      %137 = arith.cmpi slt, %135, %c20 : index
      cf.assert %137, "index must be smaller than dim size"
      %138 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %138, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_3[%135, %136] : tensor<20x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x?x16xf32>
    %dim_21 = tensor.dim %arg1, %c1 : tensor<2x?xi64>
    %3 = tensor.empty(%dim_21) : tensor<2x?xi64>
    %4 = linalg.fill ins(%c0_i64 : i64) outs(%3 : tensor<2x?xi64>) -> tensor<2x?xi64>
    %5 = tensor.empty() : tensor<2xi64>
    %6 = linalg.fill ins(%c0_i64 : i64) outs(%5 : tensor<2xi64>) -> tensor<2xi64>
    %7:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%arg1 : tensor<2x?xi64>) outs(%4, %6 : tensor<2x?xi64>, tensor<2xi64>) {
    ^bb0(%arg2: i64, %arg3: i64):
      %135 = arith.addi %arg2, %arg3 : i64
      tm_tensor.yield %135 : i64
    } -> tensor<2x?xi64>, tensor<2xi64>
    %dim_22 = tensor.dim %7#0, %c1 : tensor<2x?xi64>
    %8 = tensor.empty(%dim_22) : tensor<2x?x16xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7#0 : tensor<2x?xi64>) outs(%8 : tensor<2x?x16xf32>) {
    ^bb0(%in: i64, %out: f32):
      %135 = arith.index_cast %in : i64 to index
      %136 = linalg.index 2 : index
      %137 = arith.cmpi slt, %135, %c32 : index
      cf.assert %137, "index must be smaller than dim size"
      %138 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %138, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_4[%135, %136] : tensor<32x16xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x?x16xf32>
    %10 = arith.cmpi eq, %dim, %dim_22 : index
    cf.assert %10, "mismatched size for broadcast"
    %11 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %9 : tensor<2x?x16xf32>, tensor<2x?x16xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %12 = arith.muli %0, %c2_i64 : i64
    %collapsed = tensor.collapse_shape %11 [[0, 1], [2]] : tensor<2x?x16xf32> into tensor<?x16xf32>
    %13 = tensor.empty() : tensor<16x48xf32>
    %transposed = linalg.transpose ins(%cst_5 : tensor<48x16xf32>) outs(%13 : tensor<16x48xf32>) permutation = [1, 0] 
    %14 = affine.apply #map2()[%dim]
    %15 = tensor.empty(%14) : tensor<?x48xf32>
    %16 = linalg.fill ins(%cst : f32) outs(%15 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %17 = linalg.matmul ins(%collapsed, %transposed : tensor<?x16xf32>, tensor<16x48xf32>) outs(%16 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %18 = arith.cmpi sge, %12, %c0_i64 : i64
    cf.assert %18, "negative values not allowed in new dimensions"
    %19 = arith.index_cast %12 : i64 to index
    %20 = tensor.empty(%19) : tensor<?x48xf32>
    %21 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_6 : tensor<48xf32>) outs(%20 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    %22 = arith.cmpi eq, %14, %19 : index
    cf.assert %22, "mismatched size for broadcast"
    %23 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%17, %21 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%15 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<?x48xf32>
    %24 = arith.divsi %14, %c2 : index
    %expanded = tensor.expand_shape %23 [[0, 1], [2]] output_shape [2, %24, 48] : tensor<?x48xf32> into tensor<2x?x48xf32>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [2, %24, 16] [1, 1, 1] : tensor<2x?x48xf32> to tensor<2x?x16xf32>
    %extracted_slice_23 = tensor.extract_slice %expanded[0, 0, 16] [2, %24, 16] [1, 1, 1] : tensor<2x?x48xf32> to tensor<2x?x16xf32>
    %extracted_slice_24 = tensor.extract_slice %expanded[0, 0, 32] [2, %24, 16] [1, 1, 1] : tensor<2x?x48xf32> to tensor<2x?x16xf32>
    %expanded_25 = tensor.expand_shape %extracted_slice [[0], [1], [2, 3]] output_shape [2, %24, 2, 8] : tensor<2x?x16xf32> into tensor<2x?x2x8xf32>
    %25 = tensor.empty(%24) : tensor<2x2x?x8xf32>
    %transposed_26 = linalg.transpose ins(%expanded_25 : tensor<2x?x2x8xf32>) outs(%25 : tensor<2x2x?x8xf32>) permutation = [0, 2, 1, 3] 
    %expanded_27 = tensor.expand_shape %extracted_slice_23 [[0], [1], [2, 3]] output_shape [2, %24, 2, 8] : tensor<2x?x16xf32> into tensor<2x?x2x8xf32>
    %expanded_28 = tensor.expand_shape %extracted_slice_24 [[0], [1], [2, 3]] output_shape [2, %24, 2, 8] : tensor<2x?x16xf32> into tensor<2x?x2x8xf32>
    %transposed_29 = linalg.transpose ins(%expanded_28 : tensor<2x?x2x8xf32>) outs(%25 : tensor<2x2x?x8xf32>) permutation = [0, 2, 1, 3] 
    %26 = tensor.empty() : tensor<32x32xi1>
    %27 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_20 : tensor<32x32xi8>) outs(%26 : tensor<32x32xi1>) {
    ^bb0(%in: i8, %out: i1):
      %135 = arith.cmpi ne, %in, %c0_i8 : i8
      linalg.yield %135 : i1
    } -> tensor<32x32xi1>
    %28 = arith.cmpi slt, %dim, %c0 : index
    %29 = arith.addi %dim, %c32 : index
    %30 = arith.select %28, %29, %dim : index
    %31 = arith.cmpi slt, %30, %c0 : index
    %32 = arith.select %31, %c-1, %30 : index
    %33 = arith.minsi %32, %c32 : index
    %34 = arith.maxsi %33, %c0 : index
    %extracted_slice_30 = tensor.extract_slice %27[0, 0] [%34, 32] [1, 1] : tensor<32x32xi1> to tensor<?x32xi1>
    %extracted_slice_31 = tensor.extract_slice %extracted_slice_30[0, 0] [%34, %34] [1, 1] : tensor<?x32xi1> to tensor<?x?xi1>
    %expanded_32 = tensor.expand_shape %arg1 [[0], [1, 2, 3]] output_shape [2, 1, 1, %dim_21] : tensor<2x?xi64> into tensor<2x1x1x?xi64>
    %35 = tensor.empty(%dim_21) : tensor<2x1x1x?xi1>
    %36 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_32 : tensor<2x1x1x?xi64>) outs(%35 : tensor<2x1x1x?xi1>) {
    ^bb0(%in: i64, %out: i1):
      %135 = arith.cmpi ne, %in, %c0_i64 : i64
      linalg.yield %135 : i1
    } -> tensor<2x1x1x?xi1>
    %37 = arith.cmpi eq, %34, %dim_21 : index
    cf.assert %37, "mismatched size for broadcast"
    %38 = tensor.empty(%34, %34) : tensor<2x1x?x?xi1>
    %39 = linalg.generic {indexing_maps = [#map6, #map7, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_31, %36 : tensor<?x?xi1>, tensor<2x1x1x?xi1>) outs(%38 : tensor<2x1x?x?xi1>) {
    ^bb0(%in: i1, %in_49: i1, %out: i1):
      %135 = arith.andi %in, %in_49 : i1
      linalg.yield %135 : i1
    } -> tensor<2x1x?x?xi1>
    %40 = tensor.empty(%34, %34) : tensor<2x1x?x?xf32>
    %41 = linalg.generic {indexing_maps = [#map5, #map8, #map8, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%39, %cst_17, %cst_16 : tensor<2x1x?x?xi1>, tensor<f32>, tensor<f32>) outs(%40 : tensor<2x1x?x?xf32>) {
    ^bb0(%in: i1, %in_49: f32, %in_50: f32, %out: f32):
      %135 = arith.select %in, %in_49, %in_50 : f32
      linalg.yield %135 : f32
    } -> tensor<2x1x?x?xf32>
    %42 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_26 : tensor<2x2x?x8xf32>) outs(%25 : tensor<2x2x?x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.truncf %cst_8 : f64 to f32
      %136 = arith.mulf %in, %135 : f32
      linalg.yield %136 : f32
    } -> tensor<2x2x?x8xf32>
    %43 = tensor.empty(%24) : tensor<2x2x8x?xf32>
    %transposed_33 = linalg.transpose ins(%expanded_27 : tensor<2x?x2x8xf32>) outs(%43 : tensor<2x2x8x?xf32>) permutation = [0, 2, 3, 1] 
    %44 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_33 : tensor<2x2x8x?xf32>) outs(%43 : tensor<2x2x8x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.truncf %cst_8 : f64 to f32
      %136 = arith.mulf %in, %135 : f32
      linalg.yield %136 : f32
    } -> tensor<2x2x8x?xf32>
    %45 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %45, "unimplemented: dynamic negative broadcast sizes"
    %46 = tensor.empty(%dim) : tensor<2x2x?x8xf32>
    %47 = linalg.generic {indexing_maps = [#map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%46 : tensor<2x2x?x8xf32>) {
    ^bb0(%out: f32):
      %135 = linalg.index 0 : index
      %136 = linalg.index 1 : index
      %137 = linalg.index 2 : index
      %138 = linalg.index 3 : index
      %139 = arith.cmpi eq, %24, %c1 : index
      %140 = arith.select %139, %c0, %137 : index
      %extracted = tensor.extract %42[%135, %136, %140, %138] : tensor<2x2x?x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x2x?x8xf32>
    %collapsed_34 = tensor.collapse_shape %47 [[0, 1], [2], [3]] : tensor<2x2x?x8xf32> into tensor<4x?x8xf32>
    cf.assert %45, "unimplemented: dynamic negative broadcast sizes"
    %48 = tensor.empty(%dim) : tensor<2x2x8x?xf32>
    %49 = linalg.generic {indexing_maps = [#map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%48 : tensor<2x2x8x?xf32>) {
    ^bb0(%out: f32):
      %135 = linalg.index 0 : index
      %136 = linalg.index 1 : index
      %137 = linalg.index 2 : index
      %138 = linalg.index 3 : index
      %139 = arith.cmpi eq, %24, %c1 : index
      %140 = arith.select %139, %c0, %138 : index
      %extracted = tensor.extract %44[%135, %136, %137, %140] : tensor<2x2x8x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x2x8x?xf32>
    %collapsed_35 = tensor.collapse_shape %49 [[0, 1], [2], [3]] : tensor<2x2x8x?xf32> into tensor<4x8x?xf32>
    %50 = tensor.empty(%dim, %dim) : tensor<4x?x?xf32>
    %51 = linalg.fill ins(%cst : f32) outs(%50 : tensor<4x?x?xf32>) -> tensor<4x?x?xf32>
    %52 = linalg.batch_matmul ins(%collapsed_34, %collapsed_35 : tensor<4x?x8xf32>, tensor<4x8x?xf32>) outs(%51 : tensor<4x?x?xf32>) -> tensor<4x?x?xf32>
    %53 = arith.muli %0, %c4_i64 : i64
    %54 = arith.cmpi slt, %0, %c0_i64 : i64
    %55 = arith.select %54, %c4_i64, %53 : i64
    %56 = arith.extui %54 : i1 to i64
    %57 = arith.muli %55, %0 : i64
    %58 = arith.addi %56, %c1_i64 : i64
    %59 = arith.select %54, %c4_i64, %57 : i64
    %60 = arith.select %54, %58, %56 : i64
    %61 = arith.cmpi sle, %60, %c1_i64 : i64
    cf.assert %61, "must have at most one inferred (negative) dimension"
    %62 = arith.muli %53, %0 : i64
    %63 = arith.divsi %62, %59 : i64
    %64 = arith.select %54, %63, %0 : i64
    %from_elements = tensor.from_elements %c2_i64, %c2_i64, %64, %64 : tensor<4xi64>
    %reshape = tensor.reshape %52(%from_elements) : (tensor<4x?x?xf32>, tensor<4xi64>) -> tensor<2x2x?x?xf32>
    %65 = arith.index_cast %64 : i64 to index
    %66 = arith.cmpi eq, %65, %34 : index
    cf.assert %66, "mismatched size for broadcast"
    cf.assert %66, "mismatched size for broadcast"
    %67 = tensor.empty(%65, %65) : tensor<2x2x?x?xf32>
    %68 = linalg.generic {indexing_maps = [#map5, #map9, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reshape, %41 : tensor<2x2x?x?xf32>, tensor<2x1x?x?xf32>) outs(%67 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x?xf32>
    %69 = tensor.empty(%65) : tensor<2x2x?xi64>
    %70 = linalg.fill ins(%c0_i64 : i64) outs(%69 : tensor<2x2x?xi64>) -> tensor<2x2x?xi64>
    %71 = tensor.empty(%65) : tensor<2x2x?xf32>
    %72 = linalg.fill ins(%cst_0 : f32) outs(%71 : tensor<2x2x?xf32>) -> tensor<2x2x?xf32>
    %73:2 = linalg.generic {indexing_maps = [#map5, #map10, #map10], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%68 : tensor<2x2x?x?xf32>) outs(%72, %70 : tensor<2x2x?xf32>, tensor<2x2x?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_49: i64):
      %135 = linalg.index 3 : index
      %136 = arith.index_cast %135 : index to i64
      %137 = arith.maximumf %in, %out : f32
      %138 = arith.cmpf ogt, %in, %out : f32
      %139 = arith.select %138, %136, %out_49 : i64
      linalg.yield %137, %139 : f32, i64
    } -> (tensor<2x2x?xf32>, tensor<2x2x?xi64>)
    %expanded_36 = tensor.expand_shape %73#0 [[0], [1], [2, 3]] output_shape [2, 2, %65, 1] : tensor<2x2x?xf32> into tensor<2x2x?x1xf32>
    %74 = linalg.generic {indexing_maps = [#map5, #map11, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%68, %expanded_36 : tensor<2x2x?x?xf32>, tensor<2x2x?x1xf32>) outs(%67 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.subf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x?xf32>
    %75 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%74 : tensor<2x2x?x?xf32>) outs(%67 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = math.exp %in : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x?xf32>
    %76 = tensor.empty(%65) : tensor<2x2x?x1xf32>
    %77 = linalg.fill ins(%cst : f32) outs(%76 : tensor<2x2x?x1xf32>) -> tensor<2x2x?x1xf32>
    %78 = linalg.generic {indexing_maps = [#map5, #map11], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%75 : tensor<2x2x?x?xf32>) outs(%77 : tensor<2x2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.addf %in, %out : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x1xf32>
    %79 = linalg.generic {indexing_maps = [#map5, #map11, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%75, %78 : tensor<2x2x?x?xf32>, tensor<2x2x?x1xf32>) outs(%67 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.divf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x?xf32>
    %80 = tensor.empty(%65, %65) : tensor<2x2x?x?xi1>
    %81 = linalg.generic {indexing_maps = [#map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%68 : tensor<2x2x?x?xf32>) outs(%80 : tensor<2x2x?x?xi1>) {
    ^bb0(%in: f32, %out: i1):
      %135 = arith.extf %in : f32 to f64
      %136 = arith.cmpf oeq, %135, %cst_7 : f64
      linalg.yield %136 : i1
    } -> tensor<2x2x?x?xi1>
    %82 = tensor.empty(%65) : tensor<2x2x?x1xi1>
    %83 = linalg.fill ins(%true : i1) outs(%82 : tensor<2x2x?x1xi1>) -> tensor<2x2x?x1xi1>
    %84 = linalg.generic {indexing_maps = [#map5, #map11], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%81 : tensor<2x2x?x?xi1>) outs(%83 : tensor<2x2x?x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %135 = arith.andi %in, %out : i1
      linalg.yield %135 : i1
    } -> tensor<2x2x?x1xi1>
    %85 = arith.cmpi sge, %64, %c0_i64 : i64
    cf.assert %85, "negative values not allowed in new dimensions"
    %86 = arith.index_cast %64 : i64 to index
    cf.assert %85, "negative values not allowed in new dimensions"
    %87 = tensor.empty(%86, %86) : tensor<2x2x?x?xf32>
    %88 = linalg.generic {indexing_maps = [#map8, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_17 : tensor<f32>) outs(%87 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x2x?x?xf32>
    %89 = arith.cmpi eq, %65, %86 : index
    cf.assert %89, "mismatched size for broadcast"
    %90 = arith.cmpi eq, %86, %65 : index
    cf.assert %90, "mismatched size for broadcast"
    %91 = tensor.empty(%65, %86) : tensor<2x2x?x?xf32>
    %92 = linalg.generic {indexing_maps = [#map11, #map5, #map5, #map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%84, %88, %79 : tensor<2x2x?x1xi1>, tensor<2x2x?x?xf32>, tensor<2x2x?x?xf32>) outs(%91 : tensor<2x2x?x?xf32>) {
    ^bb0(%in: i1, %in_49: f32, %in_50: f32, %out: f32):
      %135 = arith.select %in, %in_49, %in_50 : f32
      linalg.yield %135 : f32
    } -> tensor<2x2x?x?xf32>
    cf.assert %45, "unimplemented: dynamic negative broadcast sizes"
    cf.assert %45, "unimplemented: dynamic negative broadcast sizes"
    %93 = tensor.empty(%dim, %dim) : tensor<2x2x?x?xf32>
    %94 = linalg.generic {indexing_maps = [#map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%93 : tensor<2x2x?x?xf32>) {
    ^bb0(%out: f32):
      %135 = linalg.index 0 : index
      %136 = linalg.index 1 : index
      %137 = linalg.index 2 : index
      %138 = linalg.index 3 : index
      %139 = arith.cmpi eq, %65, %c1 : index
      %140 = arith.select %139, %c0, %137 : index
      %141 = arith.cmpi eq, %86, %c1 : index
      %142 = arith.select %141, %c0, %138 : index
      %extracted = tensor.extract %92[%135, %136, %140, %142] : tensor<2x2x?x?xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x2x?x?xf32>
    cf.assert %61, "must have at most one inferred (negative) dimension"
    %from_elements_37 = tensor.from_elements %c4_i64, %64, %64 : tensor<3xi64>
    %reshape_38 = tensor.reshape %94(%from_elements_37) : (tensor<2x2x?x?xf32>, tensor<3xi64>) -> tensor<4x?x?xf32>
    cf.assert %45, "unimplemented: dynamic negative broadcast sizes"
    %95 = linalg.generic {indexing_maps = [#map5], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%46 : tensor<2x2x?x8xf32>) {
    ^bb0(%out: f32):
      %135 = linalg.index 0 : index
      %136 = linalg.index 1 : index
      %137 = linalg.index 2 : index
      %138 = linalg.index 3 : index
      %139 = arith.cmpi eq, %24, %c1 : index
      %140 = arith.select %139, %c0, %137 : index
      %extracted = tensor.extract %transposed_29[%135, %136, %140, %138] : tensor<2x2x?x8xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x2x?x8xf32>
    %collapsed_39 = tensor.collapse_shape %95 [[0, 1], [2], [3]] : tensor<2x2x?x8xf32> into tensor<4x?x8xf32>
    %96 = arith.cmpi eq, %64, %0 : i64
    cf.assert %96, "mismatching contracting dimension"
    %97 = tensor.empty(%65) : tensor<4x?x8xf32>
    %98 = linalg.fill ins(%cst : f32) outs(%97 : tensor<4x?x8xf32>) -> tensor<4x?x8xf32>
    %99 = linalg.batch_matmul ins(%reshape_38, %collapsed_39 : tensor<4x?x?xf32>, tensor<4x?x8xf32>) outs(%98 : tensor<4x?x8xf32>) -> tensor<4x?x8xf32>
    %expanded_40 = tensor.expand_shape %99 [[0, 1], [2], [3]] output_shape [2, 2, %65, 8] : tensor<4x?x8xf32> into tensor<2x2x?x8xf32>
    %100 = tensor.empty(%65) : tensor<2x?x2x8xf32>
    %transposed_41 = linalg.transpose ins(%expanded_40 : tensor<2x2x?x8xf32>) outs(%100 : tensor<2x?x2x8xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_42 = tensor.collapse_shape %transposed_41 [[0], [1], [2, 3]] : tensor<2x?x2x8xf32> into tensor<2x?x16xf32>
    %101 = arith.cmpi eq, %dim, %65 : index
    cf.assert %101, "mismatched size for broadcast"
    %102 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%11, %collapsed_42 : tensor<2x?x16xf32>, tensor<2x?x16xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %103 = tensor.empty(%dim) : tensor<2x?x1xf32>
    %104 = linalg.fill ins(%cst : f32) outs(%103 : tensor<2x?x1xf32>) -> tensor<2x?x1xf32>
    %105 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%102 : tensor<2x?x16xf32>) outs(%104 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.addf %in, %out : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x1xf32>
    %106 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%105 : tensor<2x?x1xf32>) outs(%103 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.divf %in, %cst_18 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x1xf32>
    %107 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102, %106 : tensor<2x?x16xf32>, tensor<2x?x1xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.subf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%107, %107 : tensor<2x?x16xf32>, tensor<2x?x16xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.mulf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%108 : tensor<2x?x16xf32>) outs(%104 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.addf %in, %out : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x1xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109 : tensor<2x?x1xf32>) outs(%103 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.divf %in, %cst_18 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x1xf32>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%110 : tensor<2x?x1xf32>) outs(%103 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.truncf %cst_9 : f64 to f32
      %136 = arith.addf %in, %135 : f32
      linalg.yield %136 : f32
    } -> tensor<2x?x1xf32>
    %112 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%111 : tensor<2x?x1xf32>) outs(%103 : tensor<2x?x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = math.rsqrt %in : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x1xf32>
    %113 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%107, %112 : tensor<2x?x16xf32>, tensor<2x?x1xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.mulf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %114 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%113, %cst_10 : tensor<2x?x16xf32>, tensor<16xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.mulf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %115 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%114, %cst_11 : tensor<2x?x16xf32>, tensor<16xf32>) outs(%1 : tensor<2x?x16xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<2x?x16xf32>
    %collapsed_43 = tensor.collapse_shape %115 [[0, 1], [2]] : tensor<2x?x16xf32> into tensor<?x16xf32>
    %116 = tensor.empty() : tensor<16x24xf32>
    %transposed_44 = linalg.transpose ins(%cst_12 : tensor<24x16xf32>) outs(%116 : tensor<16x24xf32>) permutation = [1, 0] 
    %117 = tensor.empty(%14) : tensor<?x24xf32>
    %118 = linalg.fill ins(%cst : f32) outs(%117 : tensor<?x24xf32>) -> tensor<?x24xf32>
    %119 = linalg.matmul ins(%collapsed_43, %transposed_44 : tensor<?x16xf32>, tensor<16x24xf32>) outs(%118 : tensor<?x24xf32>) -> tensor<?x24xf32>
    cf.assert %18, "negative values not allowed in new dimensions"
    %120 = tensor.empty(%19) : tensor<?x24xf32>
    %121 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_13 : tensor<24xf32>) outs(%120 : tensor<?x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x24xf32>
    cf.assert %22, "mismatched size for broadcast"
    %122 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%119, %121 : tensor<?x24xf32>, tensor<?x24xf32>) outs(%117 : tensor<?x24xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<?x24xf32>
    %expanded_45 = tensor.expand_shape %122 [[0, 1], [2]] output_shape [2, %24, 24] : tensor<?x24xf32> into tensor<2x?x24xf32>
    %123 = tensor.empty(%24) : tensor<2x?x24xf32>
    %124 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_45 : tensor<2x?x24xf32>) outs(%123 : tensor<2x?x24xf32>) {
    ^bb0(%in: f32, %out: f32):
      %135 = arith.divf %in, %cst_19 : f32
      %136 = math.erf %135 : f32
      %137 = arith.addf %136, %cst_1 : f32
      %138 = arith.mulf %137, %cst_2 : f32
      %139 = arith.mulf %in, %138 : f32
      linalg.yield %139 : f32
    } -> tensor<2x?x24xf32>
    %collapsed_46 = tensor.collapse_shape %124 [[0, 1], [2]] : tensor<2x?x24xf32> into tensor<?x24xf32>
    %125 = tensor.empty() : tensor<24x20xf32>
    %transposed_47 = linalg.transpose ins(%cst_14 : tensor<20x24xf32>) outs(%125 : tensor<24x20xf32>) permutation = [1, 0] 
    %126 = affine.apply #map2()[%24]
    %127 = tensor.empty(%126) : tensor<?x20xf32>
    %128 = linalg.fill ins(%cst : f32) outs(%127 : tensor<?x20xf32>) -> tensor<?x20xf32>
    %129 = linalg.matmul ins(%collapsed_46, %transposed_47 : tensor<?x24xf32>, tensor<24x20xf32>) outs(%128 : tensor<?x20xf32>) -> tensor<?x20xf32>
    cf.assert %18, "negative values not allowed in new dimensions"
    %130 = tensor.empty(%19) : tensor<?x20xf32>
    %131 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_15 : tensor<20xf32>) outs(%130 : tensor<?x20xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x20xf32>
    %132 = arith.cmpi eq, %126, %19 : index
    cf.assert %132, "mismatched size for broadcast"
    %133 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%129, %131 : tensor<?x20xf32>, tensor<?x20xf32>) outs(%127 : tensor<?x20xf32>) {
    ^bb0(%in: f32, %in_49: f32, %out: f32):
      %135 = arith.addf %in, %in_49 : f32
      linalg.yield %135 : f32
    } -> tensor<?x20xf32>
    %134 = arith.divsi %126, %c2 : index
    %expanded_48 = tensor.expand_shape %133 [[0, 1], [2]] output_shape [2, %134, 20] : tensor<?x20xf32> into tensor<2x?x20xf32>
    return %expanded_48 : tensor<2x?x20xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_20_16_torch.float32: "0x04000000851B90BF8A8093BFD64B80BE5D25DEBE1545593F8327313F6DCCA1BEC15F07C03801A53EF4B4A1BFFF30B33EBBC39D3E776FF53D936B9E3F8EF28E3F7C367DBEC223ADBF4614D9BF0410113F5D234B3F8B4D193F5B0DC7BFCAC6AEBE4E2FED3F6B0C403F2BE315BFEB8E31BEA4E13B3EC0D6B13F000DCB3F9C40723F33FB57BFC8131DBF6467013D2840FCBE70607E3ED01FE13ED637E63DF80A243F3CDFE13EB987D1BD9CDD4A3F534F94BE1712573D2FDA053F55571340B704BCBF9E18CBBF9F4F2CBFDE715F3FF415873FAA1C363E10DD6BBE0894C8BE5D150B3F1752CABE9476E4BE24783E3F75AFC23FAD455A40D9FDC3BF23F89DBFC2ECE83FFC300DBF3EBA11BF3F836B3F392F8E3F981AA53FCE34BDBF8B4D2440C23CF2BE4FCDAB3EC18DD0BF00BC0CBFD6ACF5BE42D6FFBED09288BF57B68E3F2C0C10BEDE454E3F5C2DBFBD86E22F3FD69B56BF25C9693A5F86573F47D1CCBE170D853FD85FB73EACE77BBE6E5C134031DBF0BF90AE4BBDDCC185BF3DDD74BFB458093D3CC8353FC5ABD23F041AAEBFE16AB03E0D16053FAD4027C01326D9BF37B869BE43568F3E46DA7C3EEF769D3D190FAD3E59A7E83E0FF4E93EFA885DBFCC03483F12426DBFF01560BE1CD81BC0555495BD55350BBD9967763F2EC6B23EEFE46BBF812C66BD2B691FBFFE6CEDBEF7FCF53F731ACEBE95C0FD3DA017953F35626C3FE492B13FEA2462BFD47BD6BE1C094EBFCBCB103FDB401C3F5C0BEF3E22AFF93F9D1388BFF75C9EBD6A62EE3DC80F18BF0A399FBFF115D1BD504B84BF3212A0BE30AF7B3EBDEF84BEB25AF23D74D0793EA211953F41C0933E24F0C53EB3E34DBEB483F1BDD4CF443E13AC45BF843EF3BF4FD0053E9C4C34BF1B23A13E9A2B213E434EC53EDC96773F99B77DBF076C9A3EFAC8DBBDDA9A7F3F8B57FFBE2AD8423FF7481E3FF9CAA03EF7735A3E36DDF5BD2D8EB83E32C9A0BE1B138ABF0897763E93B7B2BF887687BD517AB7BE41E1C7BFCE93B5BE96608A3F2FA2063EB469C93FCB0B483F77118ABF8C8D38BFEF42BC3F08208D3E2AB22A3F52907EBF143D98BFDF1499BFEB430FBF9C91083F7153D03E3F07CA3E92A02F3E7844603F1FFD92BE1AC5823F5D5C98BDFCCD8BBFB0B7C83EDD32183FCB8A293F1E689ABF2B811B3F78120CBF3EE6953F0EACC73DB79F763F6C1F573FC277A0BF4AA17C3F6D43FDBEC13AA4BF6B89743F464CA43FE0752ABF9AAC103FDC4D933EFFB308BDF6EB87BF4558EABDB6C9AFBE351FC93FB136443EBD87C23E303B14BEEC3A233F460590BE5939AABF476B11BEC7BD08BF2BFC05BF8B8B5C3F051063BFF0B9563F1192933FAA6BE1BFAD26BDBFD5B9E0BFF8FC9B3DAD0F8ABF225DB83F357FE2BD1DAD133FF93B2DBE791F83BD21EB843F9625683F8D76F3BE0DE95EBF7B37143ECD90F33FF5E1C73E1A4521BD482D4DBFFCB7FDBE5F18B9BEFBC9153F06F893BF3ECE12BE146A47BEDE3BAFBDA17FB23F71CE183FE637F7BE4771BBBEDBDCA9BFECFED83F253104409A926FBED012353F087E143FE45E893EA7C503C094B5083FA40F09BF26195DBF5777C0BC47F9953FBA20CC3E157C4BBEDEF593BF8222A2BE60B7703F68CF92BFBC0D0F3FAFB04A3FA51B3DBE71553BBFD52CA5BD43E57ABFE7C5773D4258FABEB15050BF2EEB513FA71722BF86BAA53FFD3DBB3FBDD41EBF14077D3F7446DDBE468B1FBF6B6F5DBEAB33FABEF275493F8758DC3D2E2689BF06E5EEBD192C82BF5B5799BFCBF5F43E0E619DBF5A5DAFBFC792C53F100408BD3256D6BE93DD82BE",
      torch_tensor_32_16_torch.float32: "0x04000000FB5404BEC09E5FBDD312D13EC22C903FF6AFF73FD3FB803F1998803F4EF6DDBE710D9FBF236CA43F719F793E3DC6073F4C126EBC02160FC0E0A6BB3F190A9CBF43EC243F2F857B402AD2FEBD0737973E40EBC33E8ABA0CBF20797EBFA947AC3FA80BF93FA52AA5BFD15D16C03C6804C0D2CF683F9FD231BF7ECFFA3F3B4A8DBF45880A3F96FCC43FA8038B3F338A9F3F79ACEB3D7845CF3F3D69ED3E807EA63F098C5F3F2661853D21F3453FFE5A78BFCB3E63BF5AFAA2BEF636ABBEDE97E83EC676FF3E71C4603F4065C73EC633BB3FD381F53EE78C08BF92EE0DBD9D44283FCB589FBE77DF0FBF598CF7BE96D4A2BFD53132BE98DA0D3FD5033ABECB1970BE8EA1963E521D4C3FCFD1A13F6D7C6F3F80A30B3F28C9C4BFF5F79F3E8D743D3FD6A0B93F6F3F834006228F3F748EC8BF09F032BFFC0A133FDB789E3F70FA23BF7EB443BFEA9E763E826B2A3E0DD60EC0ADD1B13FDE9800BF2C00D73FE41083BF5ECCD73F55DD9BBFA3D4433F2B3B993F277936BF774C86BD3C1E0D407B80E43F82FD41BC77CB7A3F607488BFB4CFE23F31FB8EBE06C68DBE94B93F3F7AB924BF80A673BFD6048B3E98EC2B3F38CCEC3F0D71983FD60017BF2CF6763F6C32C1BFE45D10402D499D3F528EF8BE803AE83E24FCAC3FAC2BDE3E7C6403BFD27D3EBE11238D3E7DA5E03D7006B83E02F540BFBAE76A3E7B4682BEE23DCA3FA73A7ABE697C99BFCC6BD2BC3AB4E63FB7A287BFE8C759405B9411BF4E73F3BEF81FDF3F305051BE1101A2BE6599A53F8E31AC3F3299463EA42CC93FDBF5C3BE1892B23F587CAF3E0360CDBFA45916BF0FB3193FC827E03E088AC5BDFF18A93EF40440BE0EAAB6BFA1B1173F9D3F94BF0C7A123D67325D3E38846ABF35A9C73F9FD649C06AA40FBFE74FDCBE7E9CAABE58F0C5BF2E1F71BC77D09C3F5CFCCB3FE7D4D0BFD2F768BD5531213FA8D68A3E969C2FBFEABF8BBF54FFD63FA97D61BF087D143F597CBA3EA17FB43DDD48A7BF93D434BF4A2828BE24B278BFB2F283BF17B4253F903043BE7076373F1A0300C0D6371AC063B0603E4374D9BF359BA73F4FA5D4BF6ECB0BBF5A5321BF6E7822BF9D83793FF5E0563E94DBF43C38C8DA3F51CB39BF880646BF7EA1183FBA0DA0BFCDA2923F82453D3FCB68A03F8898E3BE1186513F826951BF597BB83E96ABCEBF8E4B1EC01718143D3137AFBE2E6DC3BE71F968BD51F7573FD2D02E3FC73D5940849AD5BFA1C7023FA36C92BEE88BAB3E0A02963F04D3A53F820F643F5DCDFABEA31996BF36E22FBF516E15C07D98C03DA1EE4EBE95CF73BD04C20040F66FACBEE5E6A63EFF02093FC094FC3FC07D54BE7677FABC06C5013EF3BFB53B9B594B3F7076D03E2CC8B8BE6EB6A73FB10D77BFC06F613F16DED1BD88502DBF2142D2BED32CCFBF4406023F48AB14403A4A6B3E4E9707BF07915FBF61A38B3B6F02A1BFCCCF8ABF43C3403F28B5A53E1DCE8CBE4A1EA73F78D5583EA53E8B3E98456DBF7AE92EC0B06D10BFAE498CBEA4220F3E1F31023F04E08D3E2D337BBF728B633FD6D4C83F59A2A7BD92E4B2BEE6484F3EFEA693BE54DB173E7ECC1A409FF7A93FB01887BE479BBA3E2AD122403B202CC0B5531C4061FB293CE2197FBFFF7E7A3F5D04E2BE79A785BE36484C3FE9B68DBF2628154031D843BFED2EF3BE4392FDBE041F4BBE96C00D401AF80BBE185382BFE8AF363E5B7A03BF697E10BF2C1A6BBF67E33FBF356CC2BD2FE98C3F2DBDA73FD2EF95BEEDD049BFFB962DBEEF300BC02262383F0026923EDE866A3E2942A43FCB89B0BF066F0A3F82A372BFD3FE4E3E4795B3BE77850B3F6546C53F47A9193F5310ADBEFB2FCF3E16A4643FA71FBABFC9FF973F235B99BEE1F61240473DA93E662F0B40627B9FBF83C81F4048F634BFE641933F8ABD0CBFC9C5503FEE08004027F2E0BEBD21DDBEB423F2BE6ABAA63E3F3F79BFAE424C3FD1C312BFA4FE523EACDD5A3E4D53743F00AA3B3F5144BABF59EE02C0255335BE9AC11F3F342ED8BFDB4C513F4E79C7BEBF88A33F2AC2033FDF70B23E01D984BF816C75BF7C0D6B3FA643FA3EBAE27B3FC3027F3F033895BFE0DA15BF4FA93EBE81649EBFF989973F192548BE0016ABBF7E8B863F957283BF9B3293BE638AEC3FF64619C0C5BDD03E92F62DBEAA8C153F8374863FDA8DA43F1FEACEBFB8DA44BF18389CBF86B8123F90FE323F608A803E3A918E3E80CFC1BDA922CE3F782BF9BDF472B2BF23A067BF8582B1BEB776343FA138FA3C5DAF5ABF02F0093F0DC806BF5080AABF13C7C53F6F37D13E447F03C0BBA1063F7D76193FA9CDD0BEAAF2E73E9D98C8BE7EFB0840CB2653BEF17FC9BD278FF83E5C23353FFE64303D03FEE0BEDB152DBFD193DE3F193A71BF544688BFE5386BBED7D1A0BF67980E3FC365213EFE76833F18599D3F8551A0BA2E9FE7BFE04B313F105F993F4D89A83F5857B2BE7A8F9A3F1ED825BF54CA063F156773BF285109C09DF2C33E40CAD1BE1B153DBF13E0D33F1637053FE5326EBE65ADFE3EBF7B893E5C0ABD3FB3A7B53E73F6CF3F8AEA173F49DADCBF6A3C1FBFC6C7CCBBA72B653F2F4FFCBBE005393DEC4F143FFA8FCABF8D7916BFB06FE9BD6991333F353C0EBF4E6DC3BE513935BD5C03053FA694423F05BF83BF450DA0BF3AD8E8BD76301DBFB65E5A3F14D21E3EDC8E8D3F07178C3F6AFD113FEABF463FB9ACADBFEFF043BFFA0A56BE1BC687BE802147BF3D20B43F0D923EC08BA413BECF9459BF6D7D98BEA545084014B3003F551863BF57ABFF3F6464D9BF7E082CBF6CFF42BF9B0FF5BFD0958FBFC5821ABF66D01AC05DC36ABF96AB333F9B8F41BF8CB0C03E3061903F5C60B33C9532BF3F69530CC0355EDFBDD4D3C8BF9EE00E3F",
      torch_tensor_48_16_torch.float32: "0x04000000B05FCD3C8475BEBD5E6356BE8C30CF3D6807033D340CCDBD181CADBD20E6853D102839BD324A273EA002683CB466C13D9413DF3D50417BBD4086DD3D32E93C3EC07D3C3CB863483DA0D4143CFE3E313EFC29D8BDF61408BE181BDF3DE8CC5EBE8056833BD876EBBDF6F7283E94586EBE9C381B3E7C467D3E40324F3D907388BC5AFE7B3EECCDDABD101DA4BC1435E0BDB05A0DBD188E5E3D50C4083D706841BD8EF57FBE60BB513CC0A9F2BB180C1A3DFA28443E9CD5783E5CE117BE60677FBC1825CDBDF8F06BBEDE473ABE8A45703E7E43153EBC82093E30450E3EFA624BBE5014D73C50436E3EB8DE0EBE74BC633EC492863D6E1B343EA055DBBD840AEC3DDCF062BEF00982BC38C7AA3DC48B993D0E39563E6A8F7B3ED6E5683E5CE02B3EE0FB333E602004BD02AB46BE7C11BEBDF0EAE5BCC6560ABE18DC023ED8B9B33D7039253DB05B773D40E2603E887CBA3D1A7F60BE52D339BEF0A9E13DC88C0B3DB8B2F93D1CAC7FBE2A416CBE68FC1C3ED2BF233E249B67BE0059C23D68E547BEECDE413E24A9A03D24217D3EF8697CBEF27176BE06152D3E6048633E98D81C3E4A322A3E189F57BEDA4B393EA0B371BE68C3643D5CB027BE345DCBBD8851353DE44EC9BD300522BD9EA472BE246071BE7454C63DF4B7D8BD6CBF1BBEB006CABD2C4C51BE7EA54CBEEE2E193E281C023E8066083DACD70BBEC857AA3D8003383CCCF436BEB85A5C3D6819693EA0CD7BBE7C907EBE3033033D12C6403EFCC51BBEA06B613DD8F6333EA4DB9D3DC89A5D3DF86A7F3EEAC6263E38FB0FBEA005B13C88C8023ED2C4613EECB37EBE18A00A3E60A694BD3EAE7ABE284D633DB25E0BBE001D113D0C3526BEBEA540BE60C6ADBC74FEABBDB2B9153E2093B03CB0D2473E90E63F3DB0A3A4BDBC652D3E80D35F3C4032403DB8ABA4BD00326B3A40E344BD901DAEBC2CA647BE0085C9BAC87D54BE404B5CBD245D143E7A0232BEA88E2CBE68097ABD4C5B8CBDB0592D3D00002A3D14D1013E7A5A30BEA08790BCB62D0F3EC66E5D3E706495BC742014BE4C2E933D44C9113E9CEF1FBE1C8E14BE984DE23DC07E8FBCAACA71BE149B13BE00A2CF3D70A8ADBDDAB2303ED2604A3E10F6143DF0F1A1BCD085A2BD201E4FBCB0633A3DBE8B43BE48BB74BDE8F054BE0A1F1D3EB40723BE02DE693ED8FB83BDF4A712BEF4FDF53D30A8183DCC44313E98BED53D6A9D76BEE4EA213E58D540BD084AE2BDE492223E64B53A3E9A0161BEE02FB9BC983A523E744AC63D12AC573E3476AFBD70380DBE0A235C3ED069D53D6AC1753E54DCD5BD7E5E24BE500DF0BC620B71BEF8B0C83D98D23C3E78D1753D405BCABC54DAFD3D107F22BE246E7A3E4E8D7EBEE63B75BE10F971BDB81C513EC00ECD3CA4A1C43D56A63BBE18B8BA3DC0D9E4BCC038CD3D50CC343E688EDE3D2036AEBC604F7CBCE28E20BE0431B9BDCA5B263E6C4FCDBD76FC1E3E3C06CBBD087D6EBD0058AE3B20EC6ABE009823BB006ECEBC20FCB7BCB0B34CBD18D3493EBAEC3C3E80812DBE74D6ED3D4CCD48BE32F059BE58829C3D80C9703BECD9EEBDB8E976BEB436C6BDFC01AB3D38F46CBEF6B178BEE0EA013D686C38BECC4660BE3C44C5BD68DD24BDE8A068BE34F02ABE7048863C986671BE80ED0FBDC64C25BE007831BE5C3BC93D620A45BE6C0142BEF8FD113E18743F3D7A24693EF4DA88BDC04DF7BD0089BDBC00C9A53AA83C433E18FF7EBEB0D191BCFC7BE23D90F90CBE841502BEE06EF73DA04B75BE88A4723D163146BEE47EFE3DEEE35ABED8631D3E845672BE622F57BE0073713B9CB9493EBE3C5BBEF061E4BD20D7603EE0B82BBD1C1DD43D844576BEA403A1BD4A0102BEDCD2573E1C80D43D06CC3ABEB018253D004F3CBB885DD2BD143212BEC0E6A9BD36C9493EA28337BE225C36BE38F69DBDC0828E3B5C5F8B3D80D3F53BC88076BDC4391BBE30BD37BD781BCEBD6CD44E3E5E3179BEBA4A23BE724750BE98243BBD767E473EE064603EB6DC5EBE807731BC6A43163E34B0E13DCAB0513E403BE3BB2A012CBE105A293E8092AFBDA28D043ED8597CBDF0A5D93DC840663E020B6E3E06FA68BEC65629BEECB1D3BD604023BECCA1753E80E0B4BCB0D029BEA8D5E3BDC4670DBEFCE3D03DDA4B5FBEF8B16EBED85A7CBEA86DDC3D2829FD3D0AFF1EBE18EE7D3DACF93C3EE0C9143DD8A858BDA04F973C309ADBBC52E5003EB0D32DBE78D1013EA249103E9A1A1BBE500A513E76707B3E58D8C9BD88688FBD7428FF3D3E8E48BE7879CA3D70E76E3D4A5D213E045D5EBE50AE54BE40F4E53D8C6DB83DB2466EBEC6C20EBE083C6ABE7E6737BEA403E7BD90D9533E00D44BBDAE08133E4A1E733EBC55E93D822C65BE34D3003E644BC33DB26A463EF4867CBEB0711D3EEE8B513E622C6EBE5046D63C528A5A3EDE303ABE40FFA73DC03DE23DAC30863DDC887E3E8A9B513EECA25B3ED046FFBCDEB5563ED4916EBE26250ABEA8035BBDD41798BD42776C3E1C7EF13DEED0243E34222E3EA03B3FBE9033EDBC7887153DD82A853DC0A4033E70BACBBDB8629ABDAE34563EAC6989BD04D431BE04942D3E105A2D3ED88BA0BDD8B74CBDB4E53CBEB4C855BE9089C03DFCB8DABDEACC4B3E8AFB4CBEE08A0DBD40E1B03B0A92033E4C304F3E465D2D3E6061E13D3C01EBBD62D236BE580565BE402E4B3C124A783E488042BD806F2CBC9E083ABE60309D3DBC4C223EFC647CBE5A4134BE069F3D3E6872723DA05E7FBC680C373DE0B01BBD5EEF32BECC366FBE8C5F283E1095F3BC7826BEBDAC2784BDD8A00BBE58A597BD0CC15BBE72933F3E4412D13D361B01BE9CC0AEBDD0B3E53DAC98BDBDDC02873D90F98C3D782621BEBC41803D409C7A3C16965F3E7840B9BD7C9E83BDDC915C3EDA0C51BE00F7933C16A8763E7C90E5BD326C753EC228633EBE2A6E3E306DC3BC0C96673E9C16DFBDA042AFBDB4A7C13D3051583D66200D3E2048733ED24020BEB4DD073E0C4CAB3DB40E073EB8C6F23D1886BFBDC6544ABE04E64C3EF6FA11BEF2AA233E72E073BE882731BD00A72D3B182D313D408BA53C9C55A13DA008E4BC38C87A3D66557D3E34A525BEE0A05FBC3471C3BD3A9F603E6E255B3EC063DFBBD479B1BD7A2C1EBE9A2D373E60088DBC6E1A713EB0FC113EF613603EF8794A3E105C26BE10DD953D2C4ED4BDE672003EA022B8BC904BB13C460D31BE34CB64BE2CCEC03D70F66D3D20E5B13CB2DF2D3E50CCD5BD0CC0B53DB6FE0CBE382C543D18C769BD9C48333E16DE5F3E92575E3E6041383C20F6163E88C77FBE0A2B16BE3803373D00BFB63A8AFA48BEFC9DE2BDB821EFBD96A27DBEC051C33C80832E3E54CDCF3DA044F3BD6E136BBEF0884EBE80F4973B161B303E9058CFBD164D0BBE9A9008BEF04AB1BC921C73BEE2E761BE06017C3E582EF4BD40B138BDACFC88BDC8E560BE308634BD54BB9C3DC8E6CFBD20922EBC00BF9CBA68D97EBE160A3A3E32CA4E3ECE8A2E3ED423A8BDB4C6053E26DA6FBEF0527DBDF84350BD08D0B4BD400AD73DFC4BE9BD005FEDBC7CD793BDBE6770BEA01A29BD34F458BE5046153E90D2083E9AD16F3E58EEABBD604A503C9097483D408B7F3E2EA76A3E787D04BEC2D459BED4BA66BE008FF6BDCA3D573E7CF4AB3D9E00773EA6C03D3E80876D3B9AA91EBEF2FB793E185B4D3EB4AADD3DECD70BBEE8AB493E9066BA3CA046293E18B1D53D2AF0073E44A260BE7AF20DBEA08A193E005655BDFEB65EBE64CE683E0028B1BBD6824E3E0A1848BE4847B03DB8DAC0BD1C75D7BD509355BDC483BDBD1E470C3E208F42BD8E1A423ED8A8693D40391EBD8EDD13BE8C696ABEA05C95BD68106DBE98B73DBD80E4853B20FB83BCC880FBBD28AE313E8E2C103E484A7CBD504BCABDD6F1203EEAB95E3E4A676ABEA03E5DBD100FBEBC0C60B9BDAE8C5A3EA84117BD9A0C593E00FEA13A3026DEBC425315BE483EAABD48FBA43D107AE23D80BC11BC82ED733E9E2F31BEC44EC43DAE92663E380E32BDA03D4B3E400A873B4CB43FBE20720CBE0893BE3D4491DDBD8848763D28F87B3E98EAAD3D00ACBFBC30F47F3D287E13BED41A57BE626F40BE6CCF56BE1025523D4075473D6895D9BD14687ABE2AAD0A3EBC4111BE58F42ABDC0A656BEAC6C10BEFC95D53DA8856EBE3AFB11BE52EE3F3E0E4A03BE6412D5BD94C18FBDECDBDA3DA0ED27BEF057CD3C281AD13DC0AB94BC8828393DFA4943BE9479E73D7859BF3D487100BDC6AD53BE98C9CC3DF60C273E101B33BD2C53F13D08C7BD3D8CC8CCBD402C8EBC0ED57E3E00B39A3A18CE4BBE705B95BC5CB7FE3D0021A7BD",
      torch_tensor_48_torch.float32: "0x04000000201006BE22E3523E506D073E68F82DBDA042513C209AD8BCD0BC6D3DE091113C20EA1ABE88B83D3D8042D63B1069843CF41DC3BD9C2F833D6E034FBE740C993D86B90A3E9063E1BC60DC46BE003C6EBA0010BA39863C5DBE4C1135BEC8C86C3E0C713F3E40E00D3EA258313EDC19C53DEC12103EEA8D293ED8366FBD482C02BD368A363E00D0BCB8649326BE8A8046BEAC2C0F3EBE0C543E10D0463EC0692A3D3AB6303EC80A6BBE427038BEBC5476BE74414E3E804014BB08C2EBBD443FAD3D",
      torch_tensor_16_torch.float32: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_16_torch.float32_1: "0x0400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_24_16_torch.float32: "0x0400000090A8BFBD222F24BE407AC53D407E3B3D8A5337BE129E28BEB00FF03D0EA8423EC0B8A63CC09500BE503BF73D5897323D6A1F60BE46E625BE4021603D00681E3EB07CA4BDB491F73D488B1EBE9AF9743E4A69363E78CD3F3DF4C8E33D9C41B23D9C1017BE00DE0EBBB887883DA02167BD727D753E2472C5BD36A064BE40C0F3BDF8966DBED2F4523E70D7E5BD601D34BEE062DDBCB67E2CBE44BA05BEEA82023E243440BE8C74F13D60AF3A3E000013BAC458E33D8E660FBE12A2473E64B0783E0857733D6049693E1E407EBE40DFE0BC30764B3D08835EBECC27F93D7021C3BD742EB9BD341D4BBE9050D13DC4453ABE704C59BD4C72E33D4CDB403E608D673D74FFBEBDC8B3DEBD3AB00F3E98FD3D3D7880573EE0CFC03DA23A4E3E7A494EBE3ACE4D3E943DEBBDF40D89BD0021C43A580840BD988D4A3DEC1E643ECAF418BE90339E3D90BF4DBEA8C8203D4EE5523ED49D2C3E943A5B3E3A940A3EF070A9BC74AE853D0CF1D5BD744C593E302E003E1C5F3BBE205A5D3E002073BB801336BC78208CBD141687BDA0014D3CFCF3F9BD0A226EBEFCDD03BEF0C54BBD2651413EE8533C3E0C6219BE80461DBC88C593BDB2F308BE581134BDCCA6B1BD62170F3E98EBFDBD988B1D3DE87610BE3CCC9FBD8087493EFC5BFBBD804B76BC147E743EA83DAF3DC04D02BE04B419BE908BB3BD1855A0BD08EBDE3D20A963BD82E8573E66760CBEB41AA0BDBC68BA3DA2744C3E48E3743E38E6233DA0A62C3CE864E5BD12A5103EE26314BEB89386BDC6F655BE961A76BE78170F3EA0228B3CA4134C3E04B54B3E3A56063E44E6CC3D74DF84BDF0F6073E4C34F63D403EB13D407AECBB60F4183D0063913A26C939BEC0B56D3D7C323CBE506CF83DFA8618BEBC3EA7BD50D1F2BD4C104A3EAC4734BE94B7023E4A64003ED402353EA048803DDE8E0B3E365E4A3E20B4493DCC16AE3DD42C48BE6C5589BD30B2B93CE021F83CE4E3B4BD50C87DBEA02685BDBC03C43D1E6F5C3EEC2C67BE4C72F43D66E972BE32D074BE905120BED84007BD9CFF8E3DDCB042BE8E3B453E7880673E00037C3C4061503E50CAE7BD648BCABD602404BD80C6DF3C049532BE22FD4CBED041CA3D909F933DD46F7A3EC0BFD0BDD0CEB43D989CCEBDA0BFFC3D00E662BC5CC63D3EC0390E3EBC14553EA88E033EE0E2193C1E9D5C3EA85E16BEA674713EEE287A3E6E8C743E782AEFBDCAA407BED092813C886F9F3DA26A003E5C3BD03D36FB593ECC4680BD40F9A7BD5C9FAB3D78AD8E3DF65415BE9017C63C325E42BE7C3496BD3CF2C8BDC467603EC87166BE182617BE7E877ABE1021813D560A45BE20A7A53D08D231BE1CFD23BEBEC802BEB0AB193DC63B6B3E60CC6F3ED0B99ABC4EC07ABEEC26A9BDFC20C3BDE8CC59BD1CA1C33D02D4003E0402E33D1C43923D9C45CFBD00CE2DBB6852023D28C302BEE034B7BC50A6FFBC40DF71BE568C2D3ED00ECFBC3C4D5DBE5A8A4A3E38BF09BE4045B53DE0E07D3E409D3D3CE44D933DAC6ECB3D867B413EE0179DBD5A0E10BE2045A0BC8034483E4017B03C28DF313E00A0F3BA88179D3D606D0E3C4061DE3B569D73BED0CD5FBE2040AA3CF467FD3DFAF72B3EE0B8313CB0D1D73D2C23D63D1AFE5CBEC80161BE147D46BEC0D78C3B7EDF21BEC0D8A3BD703419BD48C3C73D706C6D3D2A7C6D3EDEE8663E225123BE00764EBA0819293DD47C5F3EF8AD9EBD9437C9BD302A22BEEEA23C3EB40D91BDC4C1BFBD8E262D3ED88F6B3E609C2CBCBA7434BEC295503E401BAFBD3CF1EBBD60F933BE203DF6BD827D48BE50C413BE8C3469BED8634EBDCCDCCD3D0C5642BE000CB7B958CEBCBD4CA7F73D22BA5D3E98BE07BD40D800BE84B344BED46716BE84D3933D30F36A3D12DD093ED82718BD988A033E861364BEA8A2893DEE85783EE05C7DBE8AE504BE22E2233EE01920BD887508BE322D1C3EE048893CA06D203C0C839BBD6AE1403EA2000E3EE870373D30461C3D3860043E947D1F3EEC05D2BDC061E0BC90C7E03DB01AF8BD6E5F6F3E1C5C2FBEC842EC3D54E337BED462A43D14CE323EB0E2F63C5044CDBC3CCB223E8AD137BEE4B62CBE1A305ABEA0941DBE009ED43B0C2AE8BDC021643D20380A3CD00E553EE401DEBDEC108CBD1E51293E247681BDD217753E",
      torch_tensor_24_torch.float32: "0x04000000305BCBBD007033BB489D72BD38DFEE3D882EC43DC65308BE66B0283E702282BC2C7981BD003FA5BB8029323EF61E7B3E6822F93DA02E333D0A13273E181AD6BD50C905BEBCDB93BD78B025BEE024DC3D008AC23C3C2CAFBDF0EACFBC006EA2BB",
      torch_tensor_20_24_torch.float32: "0x040000000B39333E82963A3E81EA20BE6E36993D756DA13DECD89F3DBAF8E3BCC718513D3364523D24714B3E655548BE6EA39EBD95A10CBE24C8CABD2928243DA8F5FE3DF4101EBE7DF3073EF3982E3ED60ECEBD31EE113D969DD6BD7314333DD7D0C1BD1ADAA2BD6DEC0BBEEE4D2EBEAFCD263E6D2BD3BC5D8FB9BB850CD0BD94B0113E5047EFBD7815A9BDA12A23BE73C32FBEC291393E226821BEF7DBE6BCF80372BD0E20993DFEA05F3D393C20BEE4B73B3EF73650BE9663A53C6BB38BBCAFC141BD3C710E3E527B303E18D3D93C4DA793BDEE651B3EA952033E432B163D4CAE64BD95FF0C3C134D3A3EE256B53CC1C324BD75F830BE1206E0BDBBF6163ED988EBBB39B65EBC51C5A23DA08509BED3EB61BC9B276BBD05BBDA3DA81B2A3E4A3F033EA0D61B3EEBCD3ABED56994BD6D03C63CE88831BE1DCF623DC60209BE5623B33D612C293E03CF32BE3B262F3E9B0FC33D5BF009BE8012483E520835BEEFB70CBE90F4CFBD8B5A29BC2623163D5C5E75BD3B1F46BEDD05C1BCD5961E3E49EF203E4745D13D63C8F23C6DBF4F3D4F2321BE9148A93DFD0650BEF7A3ACBD03B95BBD0F7E193E17FBC2BB896CBEBD9A12123DF2702DBE975C5DBDC08E673D047E5DBCC39CAFBCDF7FFF3DA3C71EBE0F15D3BD14544A3E865F263D625F07BDCD8AD83D797DFB3D47B60BBD3022AEBD6CAA08BDCECB973DDA79D5BC9D4DF33D8D742ABE541BCDBDBD581F3E4D5FDB3C875D283D547E893D1F9045BD0F2EA7BD9ADC6F3D26975DBDABB1ACBDD5ECDC3C373C4A3DFBFB96BC825C0DBE8BD6FCBC17EBECBD5606DC3DA87F0ABE66A9263EBF80A63D75FD32BEC41D1B3EE6B54EBE207242BC4D8102BE43D133BE17AEA53C82B1CABDE316173EAD5024BE757E2D3EC034FC3D3113373EB3D574BD2C1F00BE1FDE0ABE46D12D3E13EDCFBD54E4CDBC56DF00BDE6D60F3D22852BBE278B283E0DAA1ABE2F964D3E2D93A3BD09A0BABD93D8E5BC5C72773D49EA1ABD7E9D50BE0206133EF3084F3E97EAD23DDD884C3E97E0633D2E0883BC677C26BEF0AF36BE6BE90FBECC2254BD676EF33DAB7AACBD8AE401BC1CCC3CBB4EA208BEB710B5BBB3D2493E0C10273E2F321F3EEBEBA4BCEB3F6D3B528AE43DA50D8BBD0F6CA9BD7DD6323E43EF3E3C41220DBEBD1F303EB7C50A3DC6ADDF3DE98935BEB4271B3DBDB2FF3DE53CF1BC919EEDBD2A3B273E2E71C23DB71F6E3DBABB453D96A1933B53BCEF3DBEC636BDAB14F6BD53A19F3DDB105F3DA92B9F3D40BBB9BC02E8DDBC50E784BC91765C3D4D6520BE6DD242BE646E9C3DC3E1E4BD3AAB8CBCECC9673D268AEA3CD1BF063E2332DB3CF0FE4E3DC7AD95BCB9D4F63C9449993D3F990E3E4B0D46BE8624AEBD82903BBE33ACA6BD1CD5FE3DC10C46BEDC493BBEF40EF23D2FDFF6BD96C4183E3842823D7EDF513DF30C263EFB9D41BE0E11193E4992873D84110CBE6D6E4B3DC20469BDBBCCA7BD771AB5BC1C18C5BD0BC7363E1BE8333E8162B2BC5A5B39BEE9974CBCC8F65C3C28B70B3E4B34D73B6657733D44D85D3D3933EDBD7EA701BE91D13ABEE619D2BA337B813DF7CC6DBC45E44A3EC07E1FBDAB6408BE87590B3DF3736BBD223DE5BC6F884A3EA4EABFBB2697363E1550DF3CB7859BBD4C3F193E9721EEBD454FDD3B8FEE3B3D2AA2BB3D70DB40BE770F243C187B58BD0886073E2CA68C3D3C8DA73DBC5AFB3D6C2F3BBDAC4556BC87B0273E6B7828BE1D7B10BE55A8743C8399A5BD12893F3C87A4383E85D8C1BC683832BED208BEBDBCF53F3E3EAE37BDD54DB7BD792CBC3D9C02CF3C9A4A38BE5A122E3E8769EB3D07AE353ECFEFB63D29F28CBD557888BD2F98CA3D6B1422BD3BEB233D7B8A4ABE4CA6CEBD43489B3DABDF24BCDDF9C8BDF75236BEC3D8043E941A28BD435F4DBE89A9493EB56ECB3DBF0CFABD388D18BE52FB493E966B5F3A226CFBBD3890F03D43282EBD7619653C3CC6D9BDA00A31BE27D10ABE629CB7BC625217BEDA034E3E46C9103B9A0AA0BD6638A53D3A5039BECFD3D5BDC4049D3D629931BE025BD03D4B8E8C3CF6482EBEF9704FBEB11F843DE398C53DE42327BD70D438BE80F0F0BDBEB9B13CD557F33B3805563D88D6133DB24C2FBC369DDC3D5AC14A3ECC132E3E2DEF3D3E8D178DBD75AF8EBD23F2B8BC511D773D5B37A93D560D95BC760307BE3DB51DBEFF3A493ED0C960BDF906E2BC1A1A00BE2440CFBD9BA3373D4F13B03D7643A5BD09DF99BD6094253E014DD7BDF1F21BBE8A7102BD0EE5463EA9EC353D1B0DE73C3435D0BCC09D023E7B34CFBD50B80D3E9C85453D38EBB93C1F34E63CEBE800BE2E3E1B3EAA8FDB3D0C7B23BE1B9E42BE0D3C57BD6FDD0A3E41D1CDBDF9BA413EFC2ED2BDA4CF3CBEB2E4B73DCDA4FCBDDBCC03BDEA6382BDD7DE84BC1B2336BE5EB73FBE59B5B33D037CBDBCA22DFCBDB864AABB3EC83EBE34EF5D3D0B88C63DCFB64A3E18492ABEB3C3CABC20DFE23DBE8F3F3ED0B614BE66A7B13DA698AC3D2407FC3D9B1A10BE9029153EF515B6BDF7A900BE1C03263D6812313E6C6B0ABEC032DF3D1482BFBCBB74853D820D233E1C04633D9B852DBE33BA7BBDFDF1253D755430BE0C000B3D557AE0BD363226BD638D953DD73928BE243206BE35ACBE3D7CBB4EBEE7D80F3E632C21BEEA6657BBDFA22B3D38F5A43DE1BB01BEDE07E13C6201B43DF847333EDC4C1DBE",
      torch_tensor_20_torch.float32: "0x0400000045D7CFBD3E91733D06BAD6BBF20D0DBEAAEC2FBE079939BE784312BEB1FDB1BD432511BE6C5D37BE6E87823C762AF53D751AC5BDFA36A73CC6E924BBA468C33D7FF510BE72C71E3CE519433EBA39153E",
      torch_tensor_32_32_torch.uint8: "0x0100000001000000000000000000000000000000000000000000000000000000000000000101000000000000000000000000000000000000000000000000000000000000010101000000000000000000000000000000000000000000000000000000000001010101000000000000000000000000000000000000000000000000000000000101010101000000000000000000000000000000000000000000000000000000010101010101000000000000000000000000000000000000000000000000000001010101010101000000000000000000000000000000000000000000000000000101010101010101000000000000000000000000000000000000000000000000010101010101010101000000000000000000000000000000000000000000000001010101010101010101000000000000000000000000000000000000000000000101010101010101010101000000000000000000000000000000000000000000010101010101010101010101000000000000000000000000000000000000000001010101010101010101010101000000000000000000000000000000000000000101010101010101010101010101000000000000000000000000000000000000010101010101010101010101010101000000000000000000000000000000000001010101010101010101010101010101000000000000000000000000000000000101010101010101010101010101010101000000000000000000000000000000010101010101010101010101010101010101000000000000000000000000000001010101010101010101010101010101010101000000000000000000000000000101010101010101010101010101010101010101000000000000000000000000010101010101010101010101010101010101010101000000000000000000000001010101010101010101010101010101010101010101000000000000000000000101010101010101010101010101010101010101010101000000000000000000010101010101010101010101010101010101010101010101000000000000000001010101010101010101010101010101010101010101010101000000000000000101010101010101010101010101010101010101010101010101000000000000010101010101010101010101010101010101010101010101010101000000000001010101010101010101010101010101010101010101010101010101000000000101010101010101010101010101010101010101010101010101010101000000010101010101010101010101010101010101010101010101010101010101000001010101010101010101010101010101010101010101010101010101010101000101010101010101010101010101010101010101010101010101010101010101"
    }
  }
#-}
