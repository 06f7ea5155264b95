module attributes {gpu.container_module} {
  gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] attributes {foo} {
    gpu.func @k(%arg0: memref<4xf32> {x.y}, %arg1: f32, %arg2: memref<32x32xf16>) workgroup(%arg3 : memref<4xf32, #gpu.address_space<workgroup>> {llvm.align = 4 : i64}) private(%arg4 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 1, 2, 3>} {
      %thread_id_x = gpu.thread_id  x upper_bound 4
      %0 = gpu.lane_id
      %1 = gpu.subgroup_id upper_bound 3 : index
      %2 = gpu.subgroup_size : index
      %3 = gpu.num_subgroups : index
      %global_id_y = gpu.global_id  y
      gpu.barrier
      %c1_i32 = arith.constant 1 : i32
      %shuffleResult, %valid = gpu.shuffle  xor %arg1, %c1_i32, %c1_i32 : f32
      %4 = gpu.subgroup_reduce  add %arg1 uniform cluster(size = 4, stride = 2) : (f32) -> f32
      %5 = gpu.subgroup_reduce  maxnumf %arg1 cluster(size = 4) : (f32) -> f32
      %6 = gpu.subgroup_reduce  maxnumf %arg1 : (f32) -> f32
      %7 = gpu.all_reduce  add %arg1 uniform {
      } : (f32) -> f32
      %8 = gpu.all_reduce  %arg1 {
      ^bb0(%arg5: f32, %arg6: f32):
        gpu.yield %arg5 : f32
      } : (f32) -> f32
      gpu.printf "a %d", %c1_i32, %arg1 : i32, f32
      gpu.printf "a"
      %9 = gpu.subgroup_mma_load_matrix %arg2[%thread_id_x, %thread_id_x] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      %10 = gpu.subgroup_mma_load_matrix %arg2[%thread_id_x, %thread_id_x] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
      %11 = gpu.subgroup_mma_constant_matrix %arg1 : !gpu.mma_matrix<16x16xf32, "COp">
      %12 = gpu.subgroup_mma_compute %9, %10, %11 {a_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
      %13 = gpu.subgroup_mma_elementwise  addf %12, %12 : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
      %14 = gpu.subgroup_mma_load_matrix %arg2[%thread_id_x, %thread_id_x] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
      gpu.subgroup_mma_store_matrix %14, %arg2[%thread_id_x, %thread_id_x] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<32x32xf16>
      gpu.return
    }
    gpu.func @g() {
      gpu.return
    }
  }
  func.func @f(%arg0: memref<4xf32>, %arg1: f32, %arg2: memref<32x32xf16>, %arg3: index, %arg4: i32, %arg5: memref<*xf32>) {
    %0 = gpu.wait async
    %memref, %asyncToken = gpu.alloc async [%0] host_shared (%arg3) : memref<?xf32>
    %memref_0 = gpu.alloc  () : memref<4xf32>
    %1 = gpu.memcpy async [%asyncToken] %arg0, %memref_0 : memref<4xf32>, memref<4xf32>
    gpu.memset  %arg0, %arg1 : memref<4xf32>, f32
    gpu.dealloc  %memref_0 : memref<4xf32>
    gpu.wait [%1]
    gpu.host_register %arg5 : memref<*xf32>
    gpu.launch_func  @m::@k blocks in (%arg3, %arg3, %arg3) threads in (%arg3, %arg3, %arg3)  dynamic_shared_memory_size %arg4 args(%arg0 : memref<4xf32>, %arg1 : f32, %arg2 : memref<32x32xf16>) {foo}
    %2 = gpu.launch_func async [%0] @m::@k blocks in (%arg4, %arg4, %arg4) threads in (%arg4, %arg4, %arg4) : i32 args(%arg0 : memref<4xf32>, %arg1 : f32, %arg2 : memref<32x32xf16>)
    gpu.launch blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg3, %arg13 = %arg3, %arg14 = %arg3) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg3, %arg16 = %arg3, %arg17 = %arg3) dynamic_shared_memory_size %arg4 module(@a) function(@b) workgroup(%arg18 : memref<4xf32, 3>) private(%arg19 : memref<1xf32, 5>) {
      gpu.terminator
    } {foo}
    gpu.launch blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg3, %arg13 = %arg3, %arg14 = %arg3) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg3, %arg16 = %arg3, %arg17 = %arg3) {
      gpu.terminator
    }
    return
  }
}
