#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d0)>
#map6 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @main(%arg0: tensor<2x3x12x12xf32>) -> (tensor<2x10xf32>, tensor<2x3xi64>, tensor<10xf32>) {
    %cst = arith.constant dense<0.000000e+00> : tensor<10xf32>
    %c0_i64 = arith.constant 0 : i64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant dense_resource<torch_tensor_10_torch.float32> : tensor<10xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_10_38_torch.float32> : tensor<10x38xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_4_torch.float32_4> : tensor<4xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_4_torch.float32_3> : tensor<4xf32>
    %cst_6 = arith.constant 1.000000e-05 : f64
    %cst_7 = arith.constant dense_resource<torch_tensor_4_torch.float32_2> : tensor<4xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_4_torch.float32_1> : tensor<4xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_4_3_3_3_torch.float32> : tensor<4x3x3x3xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_2_2_torch.float32> : tensor<2x2xf32>
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst_0 : f32
    } : tensor<2x3x12x12xf32> to tensor<2x3x14x14xf32>
    %0 = tensor.empty() : tensor<2x4x6x6xf32>
    %broadcasted = linalg.broadcast ins(%cst_10 : tensor<4xf32>) outs(%0 : tensor<2x4x6x6xf32>) dimensions = [0, 2, 3] 
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded, %cst_9 : tensor<2x3x14x14xf32>, tensor<4x3x3x3xf32>) outs(%broadcasted : tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32>
    %2 = tensor.empty() : tensor<4xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_7 : tensor<4xf32>) outs(%2 : tensor<4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %35 = arith.truncf %cst_6 : f64 to f32
      %36 = arith.addf %in, %35 : f32
      linalg.yield %36 : f32
    } -> tensor<4xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%3 : tensor<4xf32>) outs(%2 : tensor<4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %35 = math.rsqrt %in : f32
      linalg.yield %35 : f32
    } -> tensor<4xf32>
    %expanded = tensor.expand_shape %cst_8 [[0, 1, 2]] output_shape [4, 1, 1] : tensor<4xf32> into tensor<4x1x1xf32>
    %expanded_12 = tensor.expand_shape %4 [[0, 1, 2]] output_shape [4, 1, 1] : tensor<4xf32> into tensor<4x1x1xf32>
    %5 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1, %expanded : tensor<2x4x6x6xf32>, tensor<4x1x1xf32>) outs(%0 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.subf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x4x6x6xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%5, %expanded_12 : tensor<2x4x6x6xf32>, tensor<4x1x1xf32>) outs(%0 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.mulf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x4x6x6xf32>
    %expanded_13 = tensor.expand_shape %cst_5 [[0, 1, 2]] output_shape [4, 1, 1] : tensor<4xf32> into tensor<4x1x1xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6, %expanded_13 : tensor<2x4x6x6xf32>, tensor<4x1x1xf32>) outs(%0 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.mulf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x4x6x6xf32>
    %expanded_14 = tensor.expand_shape %cst_4 [[0, 1, 2]] output_shape [4, 1, 1] : tensor<4xf32> into tensor<4x1x1xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7, %expanded_14 : tensor<2x4x6x6xf32>, tensor<4x1x1xf32>) outs(%0 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.addf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x4x6x6xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<2x4x6x6xf32>) outs(%0 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %35 = arith.cmpf ugt, %in, %cst_0 : f32
      %36 = arith.select %35, %in, %cst_0 : f32
      linalg.yield %36 : f32
    } -> tensor<2x4x6x6xf32>
    %10 = tensor.empty() : tensor<2x4x3x3xf32>
    %11 = linalg.fill ins(%cst_1 : f32) outs(%10 : tensor<2x4x3x3xf32>) -> tensor<2x4x3x3xf32>
    %12 = tensor.empty() : tensor<2x2xf32>
    %13 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%9, %12 : tensor<2x4x6x6xf32>, tensor<2x2xf32>) outs(%11 : tensor<2x4x3x3xf32>) -> tensor<2x4x3x3xf32>
    %collapsed = tensor.collapse_shape %13 [[0], [1, 2, 3]] : tensor<2x4x3x3xf32> into tensor<2x36xf32>
    %concat = tensor.concat dim(1) %collapsed, %cst_11 : (tensor<2x36xf32>, tensor<2x2xf32>) -> tensor<2x38xf32>
    %14 = tensor.empty() : tensor<38x10xf32>
    %transposed = linalg.transpose ins(%cst_3 : tensor<10x38xf32>) outs(%14 : tensor<38x10xf32>) permutation = [1, 0] 
    %15 = tensor.empty() : tensor<2x10xf32>
    %16 = linalg.fill ins(%cst_0 : f32) outs(%15 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %17 = linalg.matmul ins(%concat, %transposed : tensor<2x38xf32>, tensor<38x10xf32>) outs(%16 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %18 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<10xf32>) outs(%15 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<2x10xf32>
    %19 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%17, %18 : tensor<2x10xf32>, tensor<2x10xf32>) outs(%15 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.addf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x10xf32>
    %20 = tensor.empty() : tensor<2xi64>
    %21 = linalg.fill ins(%c0_i64 : i64) outs(%20 : tensor<2xi64>) -> tensor<2xi64>
    %22 = tensor.empty() : tensor<2xf32>
    %23 = linalg.fill ins(%cst_1 : f32) outs(%22 : tensor<2xf32>) -> tensor<2xf32>
    %24:2 = linalg.generic {indexing_maps = [#map4, #map5, #map5], iterator_types = ["parallel", "reduction"]} ins(%19 : tensor<2x10xf32>) outs(%23, %21 : tensor<2xf32>, tensor<2xi64>) {
    ^bb0(%in: f32, %out: f32, %out_21: i64):
      %35 = linalg.index 1 : index
      %36 = arith.index_cast %35 : index to i64
      %37 = arith.maximumf %in, %out : f32
      %38 = arith.cmpf ogt, %in, %out : f32
      %39 = arith.select %38, %36, %out_21 : i64
      linalg.yield %37, %39 : f32, i64
    } -> (tensor<2xf32>, tensor<2xi64>)
    %expanded_15 = tensor.expand_shape %24#0 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
    %25 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%19, %expanded_15 : tensor<2x10xf32>, tensor<2x1xf32>) outs(%15 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.subf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x10xf32>
    %26 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%25 : tensor<2x10xf32>) outs(%15 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %35 = math.exp %in : f32
      linalg.yield %35 : f32
    } -> tensor<2x10xf32>
    %27 = tensor.empty() : tensor<2x1xf32>
    %28 = linalg.fill ins(%cst_0 : f32) outs(%27 : tensor<2x1xf32>) -> tensor<2x1xf32>
    %29 = linalg.generic {indexing_maps = [#map4, #map6], iterator_types = ["parallel", "reduction"]} ins(%26 : tensor<2x10xf32>) outs(%28 : tensor<2x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %35 = arith.addf %in, %out : f32
      linalg.yield %35 : f32
    } -> tensor<2x1xf32>
    %30 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel"]} ins(%26, %29 : tensor<2x10xf32>, tensor<2x1xf32>) outs(%15 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_21: f32, %out: f32):
      %35 = arith.divf %in, %in_21 : f32
      linalg.yield %35 : f32
    } -> tensor<2x10xf32>
    %31 = tensor.empty() : tensor<2x10xi64>
    %32 = linalg.generic {indexing_maps = [#map4], iterator_types = ["parallel", "parallel"]} outs(%31 : tensor<2x10xi64>) {
    ^bb0(%out: i64):
      %35 = linalg.index 1 : index
      %36 = arith.index_cast %35 : index to i64
      linalg.yield %36 : i64
    } -> tensor<2x10xi64>
    %33:2 = tm_tensor.sort dimension(1) outs(%30, %32 : tensor<2x10xf32>, tensor<2x10xi64>) {
    ^bb0(%arg1: f32, %arg2: f32, %arg3: i64, %arg4: i64):
      %35 = arith.cmpf oge, %arg1, %arg2 : f32
      tm_tensor.yield %35 : i1
    } -> tensor<2x10xf32>, tensor<2x10xi64>
    %extracted_slice = tensor.extract_slice %33#0[0, 0] [2, 3] [1, 1] : tensor<2x10xf32> to tensor<2x3xf32>
    %extracted_slice_16 = tensor.extract_slice %33#1[0, 0] [2, 3] [1, 1] : tensor<2x10xi64> to tensor<2x3xi64>
    %collapsed_17 = tensor.collapse_shape %extracted_slice_16 [[0, 1]] : tensor<2x3xi64> into tensor<6xi64>
    %collapsed_18 = tensor.collapse_shape %extracted_slice [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
    %expanded_19 = tensor.expand_shape %collapsed_17 [[0, 1]] output_shape [6, 1] : tensor<6xi64> into tensor<6x1xi64>
    %expanded_20 = tensor.expand_shape %collapsed_18 [[0, 1]] output_shape [6, 1] : tensor<6xf32> into tensor<6x1xf32>
    %34 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%expanded_20, %expanded_19 : tensor<6x1xf32>, tensor<6x1xi64>) outs(%cst : tensor<10xf32>) {
    ^bb0(%arg1: f32, %arg2: f32):
      %35 = arith.addf %arg2, %arg1 : f32
      tm_tensor.yield %35 : f32
    } -> tensor<10xf32>
    return %30, %extracted_slice_16, %34 : tensor<2x10xf32>, tensor<2x3xi64>, tensor<10xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_10_torch.float32: "0x04000000715B38BD1AB577BDE346273DEBAD6B3D6251A2BDC1F26A3CF189C03D153984BCA7374A3D434220BD",
      torch_tensor_10_38_torch.float32: "0x04000000A66FD8BDFF6508BCA5D3ED3DF39C88BCFABB933BDF4965BC5F79063D9E3ED33DFF591D3EFAFBD23D2AB61D3E153840BC753915BE9F809DBD7F37E23DC1D589BA2922A5BD6297FEBD75751BBEC3330CBED5C606BD5632B63DED9DB33DD33420BE203DCF3D81FC01BE34790CBDC0B586BD49F8FFBC307602BD241015BE046E0FBEC8F2CFBC887C093B6BEC96BD184D7A3D518315BEB85E33BCA315123E848387BD8B00163EE5A2703D7CE915BE6133D23D8B5999BC3C4F94BD8ED5043E8D3C06BE75998E3CED1D0BBDCF3FED3DE67A393D56A39F3DDDA86A3D1BC91FBD45BD0BBD5EE408BE3F04B43D37E4033ED551E33DF358EABD1014ED3B2C33EABD17E3B6BD8997C1BD5613633DDCFAC5BD3BF267BBCD9EDF3BAB29D63D9023FBBD6014E4BDB2E9C0BDDB89E83D88D96EBDAB1D0C3EFB45703D8C46A83CAA479EBAED5903BD06BCA63CC5B917BD9E6695BA888FA93C90EF01BEC421AEBDEE22063E53CF06BE5CD93EBCBF53243EF506703DB980963BE9F40FBE4294A43D02A4ECBDBB9D3CBDD4EF5EBDC4CBC4BCCD93E83A3F03093E8AE6A53CABC9143E993ACB3D440AD2BD9B01953D09DAEABDA5CE8CBDB56E433D2A665B3D743FF93D5EE655BD8B278839200AAB3DF4A520BE0A32F03D2F5D09BEC886123B35F0E1BCEDF9AEBDFAA4AF3C075D093EFD3B42BD203EC5BD22BE75BDF4A424BE64F7953DC98E9FBDC9B5DDBDDB65BFBD7104BF3DA2F0AF3D4EFEFE3DBD03713D0AE75DBD8CAE39BD124D443D558D083E44A9343D5D319DBD6E2C9CBD6C0E1DBE168E0F3DFD70BABD981A14BE7FA9113EE8C0D7BD042E97BCFA5C3E3D3059A93B178DDFBD2E4606BE3A68043E3566D83C17D0093EEDC05EBD51B8433D29F217BDDD64ECBBA957CABD7BB8603D4B14523D364F5BBB317015BDD0CBCCBD65C0E53DD351F7BD5A1A883D396D5FBD434AA0BDC9BBEE3C3494ACBD3518193DAD7C023D48ADF6BD4C43DD3C98818D3DB881833D4E48A7BCC62D08BEABDBCCBC8DC5663D237272BD4F377C3D9D40DD3D6179ADBD5DB0D13A6660893DC050503C54035E3C96EFA53C399702BEE9DF503C130FE63D32B0153EA744C33D3C14B23CE7279B3D749FA1BD48A809BE77D80EBEB9B7253E4EE5D23DF2A5E5BD7AFB813D91E3FA3DFE0C263EF83F113EB1B2003E575518BDB22F69BD6863083EB42CBA3DC0EDC7BD0A57153EFF84A03D2E1CB53DCB3BD0BD15A23E3D32EF68BD7ACB013E5220EFBC5157813D7A0BEC3C635A8D3D2BCD61BD4EFCA13D790DE8BD4512163DA4C8E0BDE0E023BE3F6605BE8224033E7CBFB33DF9D91B3EFA13053E175914BE46B9E2BDE0BAD6BCB3C2D7BDF0B2E63D062BFBBD6118A2BD657B20BE2F9FBCBD29A0083E1302083E87D2ED3D0043003EFCB4133EB2242ABD812E923D25FF133EC4D05B3D9C0F263EAB50AC3DA687CE3D2F8E68BDB0699F3D8DB3983C2FAF1EBDF147BBBD626BBABDEAA4FFBD2509DF3D3A31EC3D6A3F97BCAC41C0BD1864003E0275D43D5091453C75DB9CBDDAAA183EB5DC873DE135FCBD4EFC1E3E4E49FC3D703072BDA9C3BA3DE6C4BCBDAD42D0BC580C0D3E91A3DB3B6EF5EABD84155EBD395D34BD793100BD455B7E3CB9A0193E2C4D0E3CBB21CDBDB639083CBE4C9F3D97CCA43D93D117BEC0CCEDBCFEE4F6BDEDC18DBD71666F3D1AEDEBBD4BFF763D9BFE0C3EB5522E3C466DDDBDCD106EBD1018113DB743FDBD160EA53D7ECF16BE5BAF1FBE3A6821BE5BCB06BDEB66DF3D5E391DBE8B120A3E3EE684BD069C423DFE68F23BF0C915BE86C3093E04E3B23D091E253EACD8A73D5B4BDBBDFCA20A3E08D80E3C768C9D3D143205BEB21D3FBDB51A23BEA16681BD30580F3D4B6D02BE44CE533DD257B23D6F21B93C094ADEBDC2CA00BE23FF4CBDB8D5913DE0DA233EA50ABF3D02A695BC61F8683D10F822BEFAE00DBE5A059B3D082EBCBD8BD59F3D0D88EABD8F8EA4BDAED308BEF05EAD3D036987BC25AFFF3D899BCD3D32D6B73D6BEEAA3BA36F4DBD737910BD2D9DB03C77B0A43DB1C1E8BD9A6A0B3E4C7E90BCF2310BBE5FC1B3BD34FB123E9CEA173E63DE19BE2552EA3DF67FA63D1BA7C43DF89E0C3E200EB3BDEDD1513D97F5873DDC5744BDFF5C5E3D7A2C3FBD9667CD3D",
      torch_tensor_4_torch.float32_4: "0x0400000000000000000000000000000000000000",
      torch_tensor_4_torch.float32_3: "0x040000000000803F0000803F0000803F0000803F",
      torch_tensor_4_torch.float32_2: "0x04000000077B973F1E67B93FD0FC823F36218D3F",
      torch_tensor_4_torch.float32_1: "0x040000005C3FC53F503C96BE49710BC0B684113F",
      torch_tensor_4_3_3_3_torch.float32: "0x0400000058288F3DC5A4233E2D3A22BD0E78133E221DFEBC43D2A63CF270323EA2D036BEEC1FF8BD619047BD88A299BD87442A3EDB78FFBD416FB5BD28AE09BE299138BEFD12E6BD6966293E1CDFAF3D1C07BF3D9AD3253C6511CABD395D053D8F0038BE34650EBE9A30CBBD2EADF83D6317E73D54CCAEBDFC8AE3BB3613FC3DA8E9433E206D9C3D15FBD43CCB21043EBA11E8BDF4E3123DE2C918BEF29508BEE89ACBBD3456B23DB1819E3DF077E9BDC6246E3DE15ED83DF6FCC6BCD7C7F03BADA5363D8C83F43D72393D3EAEDD17BE887090BD6AE69A3D0448233EA57D2B3E94E22D3ED9E01C3D215E2BBEE807913C2093F6BDC0A837BE1F182F3EE0D7153EEC9444BE0C8B133DFCCA04BD34B801BD566BB4BD7091973DFF72E9BDCD7C903D9451C73D76130D3E5D5F933DC90B43BE0CADFFBD86CCC43DB5FC243DF5BA19BEC5F3E2BD7664393EDEC9043E9FDAABBDA06546BD3ABA3BBE7BB262BB8C6714BEAA0218BE15BC2DBC1BB6EC3C4F69A1BD5EDFE93D27D9EFBD7ED0323E210D073E512F26BE7F3044BDB8460E3C4105E63C6CF53A3DBAAB9A3D11DF3C3CA84FC0BD6D80BA3DC2093DBEAC9BE9BD335445BD62FDBFBD",
      torch_tensor_4_torch.float32: "0x04000000EFE189BD9E8521BE9CAD27BDBD7F283D",
      torch_tensor_2_2_torch.float32: "0x040000007A83CE3EE588563F442138BF0B83CEBE"
    }
  }
#-}
