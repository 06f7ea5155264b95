// A scalar in a buffer, bindings by attribute, and a scalar result that follows a reduction.
// inputs: 1001xf32 f32=0.5 f32=2
func.func @main(%x: tensor<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 4)>},
                %gain: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}, %y: tensor<f32>)
    -> (f32 {spvgen.name = "sum"}) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
  %total = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%y : tensor<f32>) dimensions = [0]
  %v = tensor.extract %total[] : tensor<f32>
  %scaled = arith.mulf %v, %gain : f32
  return %scaled : f32
}
