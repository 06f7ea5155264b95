// One op of each form that upstream has. The module need not be valid SPIR-V.
!node = !spirv.struct<Node, (f32 [0], !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [8])>
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!texels = !spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>
!a = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
!m = !spirv.matrix<2 x vector<2xf32>>
!v = vector<2xf32>
!shared = !spirv.ptr<i32, Workgroup>
spirv.module @forms Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]> {
  spirv.SpecConstant @n spec_id(3) = 4 : i32
  spirv.SpecConstantComposite @pair (@n, @n) : vector<2xi32>
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @start initializer(@n) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @list {aliased_pointer} : !spirv.ptr<!node, Private>
  spirv.GlobalVariable @data bind(1, 2) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0, Restrict]), Block>, StorageBuffer>
  spirv.func @outside(f32) -> f32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "outside", linkage_type = <Import>>}
  spirv.func @values(%f: f32, %i: i32, %t: i1, %v: !v, %m: !m) -> f32 "Inline|Const" {
    %0 = spirv.FAdd %f, %f {no_contraction} : f32
    %1 = spirv.SNegate %i : i32
    %2 = spirv.GL.Exp %f : f32 {relaxed_precision}
    %3 = spirv.GL.Fma %f, %f, %f {no_contraction} : f32
    %4 = spirv.IsNan %v : !v
    %5 = spirv.ULessThan %i, %i : i32
    %6 = spirv.Bitcast %f : f32 to i32
    %7 = spirv.ShiftLeftLogical %i, %i : i32, i32
    %8 = spirv.Select %t, %f, %f : i1, f32
    %9 = spirv.BitFieldInsert %i, %i, %i, %i : i32, i32, i32
    %10 = spirv.BitFieldUExtract %i, %i, %i : i32, i32, i32
    %11 = spirv.IAddCarry %i, %i : !spirv.struct<(i32, i32)>
    %12 = spirv.Dot %v, %v : !v -> f32
    %13 = spirv.SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
    %14 = spirv.UDotAccSat %i, %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32
    %15 = spirv.MatrixTimesVector %m, %v : !m, !v -> !v
    %16 = spirv.Transpose %m : !m -> !m
    %17 = spirv.GL.PackHalf2x16 %v : !v -> i32
    %18 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
    %19 = spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
    %20 = spirv.CompositeExtract %m[1 : i32, 0 : i32] : !m
    %21 = spirv.CompositeInsert %f, %v[1 : i32] : f32 into !v
    %22 = spirv.VectorShuffle [0 : i32, -1 : i32] %v, %v : !v, !v -> !v
    %23 = spirv.VectorExtractDynamic %v[%i] : !v, i32
    %24 = spirv.VectorInsertDynamic %f, %v[%i] : !v, i32
    %25 = spirv.VectorTimesScalar %v, %f : (!v, f32) -> !v
    %26 = spirv.Undef : !v
    %27 = spirv.FunctionCall @outside(%f) : (f32) -> f32
    %28 = spirv.Constant dense<[1.0, 2.0]> : tensor<2xf32> : !spirv.array<2 x f32>
    %29 = spirv.Constant [dense<1.0> : !v, dense<2.0> : !v] : !spirv.array<2 x !v>
    %30 = spirv.mlir.referenceof @n : i32
    %31 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%30, %30) : (i32, i32) -> i32
    spirv.ReturnValue %0 : f32
  }
  spirv.func @effects(%f: f32, %i: i32, %t: i1, %s: !shared, %a: !a, %b: !b, %c: !c,
                      %image: !spirv.sampled_image<!image>, %texels: !texels, %v: !v) "None" {
    %one = spirv.Constant 1 : i32
    %var = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    %0 = spirv.Load "Workgroup" %s ["Volatile|Aligned", 4] {relaxed_precision} : i32
    spirv.Store "Workgroup" %s, %i ["Aligned", 8] : i32
    spirv.CopyMemory "Function" %var, "Workgroup" %s ["Aligned", 4], ["Volatile"] : i32
    %1 = spirv.AtomicIAdd <Device> <None> %s, %i : !shared
    %2 = spirv.AtomicIIncrement <Workgroup> <Acquire> %s : !shared
    %3 = spirv.AtomicCompareExchange <Device> <Release> <None> %s, %i, %i : !shared
    spirv.ControlBarrier <Workgroup>, <Device>, <AcquireRelease|WorkgroupMemory>
    spirv.MemoryBarrier <Device>, <Acquire|UniformMemory>
    %4 = spirv.GroupNonUniformShuffleXor <Subgroup> %f, %i : f32, i32
    %5 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %one : f32, i32
    %6 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %f cluster_size(%one) : f32, i32 -> f32
    %7 = spirv.GroupNonUniformFMax <Subgroup> <Reduce> %f : f32 -> f32
    %8 = spirv.GroupNonUniformBallot <Subgroup> %t : vector<4xi32>
    %9 = spirv.GroupNonUniformElect <Subgroup> : i1
    %10 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %i, cluster_size(%one) : f32, i32, i32 -> f32
    %11 = spirv.GroupFAdd <Workgroup> <InclusiveScan> %f : f32
    %12 = spirv.Image %image : !spirv.sampled_image<!image>
    %13 = spirv.ImageSampleExplicitLod %image, %v ["Lod"], %f : !spirv.sampled_image<!image>, !v, f32 -> vector<4xf32>
    %14 = spirv.ImageRead %texels, %i : !texels, i32 -> vector<4xf32>
    spirv.ImageWrite %texels, %i, %14 : !texels, i32, vector<4xf32>
    %15 = spirv.KHR.CooperativeMatrixLength : !a
    %16 = spirv.KHR.CooperativeMatrixLoad %s, %i, <RowMajor>, <Aligned>, 16 : !shared, i32 -> !a
    spirv.KHR.CooperativeMatrixStore %s, %c, %i, <ColumnMajor> : !shared, !c, i32
    %17 = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
    %18 = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.Switch %i : i32, [default: ^merge(%i : i32), -1: ^case, 7: ^merge(%one : i32)]
    ^case:
      spirv.BranchConditional %t [1, 9], ^merge(%i : i32), ^merge(%one : i32)
    ^merge(%x: i32):
      spirv.mlir.merge %x : i32
    }
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
