package spirv

import (
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvop"
)

// regular is the form of the ops that upstream lacks: spirv.Any %v : (vector<2xi1>) -> i1.
const regular = "%0* {} : fn"

// upstreamForms gives upstream's syntax for families of ops; see [form] for the notation.
var upstreamForms = [...]struct{ syntax, rules, ops string }{
	{"%0 , %1 {} : tr", "0=r 1=r", `BitwiseAnd BitwiseOr BitwiseXor FAdd FDiv FMod FMul FRem FSub IAdd IMul ISub SDiv
		SMod SRem UDiv UMod CL.atan2 CL.fmax CL.fmin CL.pow CL.s_max CL.s_min CL.u_max CL.u_min GL.Cross GL.FMax GL.FMin
		GL.Pow GL.Reflect GL.SMax GL.SMin GL.UMax GL.UMin`},
	{"%0 {} : tr", "0=r", "FNegate SNegate"},
	{"%0 : t0 {}", "r=0", `BitCount BitReverse LogicalNot Not CL.acos CL.acosh CL.asin CL.asinh CL.atan CL.atanh CL.ceil
		CL.cos CL.cosh CL.erf CL.exp CL.fabs CL.floor CL.log CL.rint CL.round CL.rsqrt CL.s_abs CL.sin CL.sinh CL.sqrt
		CL.tan CL.tanh GL.Acos GL.Acosh GL.Asin GL.Asinh GL.Atan GL.Atanh GL.Ceil GL.Cos GL.Cosh GL.Exp2 GL.Exp GL.FAbs
		GL.FSign GL.FindILsb GL.FindSMsb GL.FindUMsb GL.Floor GL.Fract GL.InverseSqrt GL.Log2 GL.Log GL.Normalize
		GL.RoundEven GL.Round GL.SAbs GL.SSign GL.Sin GL.Sinh GL.Sqrt GL.Tan GL.Tanh`},
	{"%0 , %1 , %2 {} : tr", "0=r 1=r 2=r", "CL.fma CL.mix GL.FClamp GL.Fma GL.SClamp GL.UClamp"},
	{"%0 : t0 {}", "r=b0", "IsFinite IsInf IsNan"},
	{"%0 , %1 : t0 {}", "1=0 r=b0", `FOrdEqual FOrdGreaterThanEqual FOrdGreaterThan FOrdLessThanEqual FOrdLessThan
		FOrdNotEqual FUnordEqual FUnordGreaterThanEqual FUnordGreaterThan FUnordLessThanEqual FUnordLessThan
		FUnordNotEqual IEqual INotEqual LogicalAnd LogicalEqual LogicalNotEqual LogicalOr Ordered SGreaterThanEqual
		SGreaterThan SLessThanEqual SLessThan UGreaterThanEqual UGreaterThan ULessThanEqual ULessThan Unordered`},
	{"%0 {} : t0 to tr", "", `Bitcast ConvertFToS ConvertFToU ConvertSToF ConvertUToF ConvertUToPtr FConvert SConvert
		UConvert ConvertPtrToU GenericCastToPtr PtrCastToGeneric INTEL.ConvertBF16ToF INTEL.ConvertFToBF16 INTEL.RoundFToTF32`},
	{"%0 , %1 {} : t0 , t1", "r=0", "ShiftLeftLogical ShiftRightArithmetic ShiftRightLogical MatrixTimesScalar"},
	{"%0 , %1 , %2 {} : t0 , tr", "1=r 2=r", "Select"},
	{"%0 , %1 , %2 , %3 {} : t0 , t2 , t3", "1=0 r=0", "BitFieldInsert"},
	{"%0 , %1 , %2 {} : t0 , t1 , t2", "r=0", "BitFieldSExtract BitFieldUExtract"},
	{"%0 , %1 {} : tr", "0=er 1=er", "IAddCarry ISubBorrow SMulExtended UMulExtended"},
	{"%0 , %1 {} : t0 -> tr", "1=0", "Dot"},
	{"%0 , %1 ,<format> {} : t0 -> tr", "1=0", "SDot SUDot UDot"},
	{"%0 , %1 , %2 ,<format> {} : t0 -> tr", "1=0 2=r", "SDotAccSat SUDotAccSat UDotAccSat"},
	{"%0 , %1 {} : t0 , t1 -> tr", "", "GL.Distance MatrixTimesMatrix MatrixTimesVector VectorTimesMatrix"},
	{"%0 {} : t0 -> tr", "", "GL.Length Transpose ImageQuerySize INTEL.SubgroupBlockRead"},
	{"{} %0 : t0 -> tr", "", "GL.FrexpStruct GL.PackHalf2x16 GL.PackSnorm4x8 GL.UnpackHalf2x16 GL.UnpackSnorm4x8"},
	{"{} %0 : t0 , %1 : t1 -> tr", "", "GL.Ldexp"},
	{"{} %0 : t0 , %1 : t1 , %2 : t2 -> tr", "", "GL.FMix"},
	{"%0 %1* {} : t0 ,t1* -> tr", "", "CL.printf"},

	{"%0 ~ =indices : t0", "r=x0", "CompositeExtract"},
	{"%0 , %1 ~ =indices : t0 into t1", "r=1", "CompositeInsert"},
	{"{} =components %0 , %1 : t0 , t1 -> tr", "", "VectorShuffle"},
	{"%0 [ %1 ] {} : t0 , t1", "r=e0", "VectorExtractDynamic"},
	{"%1 , %0 [ %2 ] {} : t0 , t2", "1=e0 r=0", "VectorInsertDynamic"},

	{"%0 [ %1* ] {} : t0 ,t1* -> tr", "", "AccessChain"},
	{"%0 [ %1 %2* ] {} : t0 , t1 ,t2* -> tr", "", "PtrAccessChain InBoundsPtrAccessChain"},
	{"class0 %0 [memory_access] {} : tr", "0=pr", "Load"},
	{"class0 %0 , %1 [memory_access] : t1", "0=p1", "Store"},
	{"class0 %0 , class1 %1 [memory_access] ,[source_memory_access] : pointee", "0=pp 1=pp", "CopyMemory"},
	{"init(%0) storage {} : tr", "0=er", "Variable"},
	{"{} : tr", "", "Undef"},
	{"=callee ( %0* ) {} : fn", "", "FunctionCall"},
	{"{}", "", "EmitVertex EndPrimitive Kill Return Unreachable"},
	{"%0 {} : t0", "", "ReturnValue"},
	{"%0* {} : t0*", "", "EXT.EmitMeshTasks EXT.SetMeshOutputs"},
	{"%0 {}", "0=B", "KHR.AssumeTrue"},

	{"<memory_scope> <semantics> %0 , %1 {} : t0", "1=e0 r=e0", `AtomicAnd AtomicExchange AtomicIAdd AtomicISub AtomicOr
		AtomicSMax AtomicSMin AtomicUMax AtomicUMin AtomicXor EXT.AtomicFAdd`},
	{"<memory_scope> <semantics> %0 {} : t0", "r=e0", "AtomicIDecrement AtomicIIncrement"},
	{"<memory_scope> <equal_semantics> <unequal_semantics> %0 , %1 , %2 {} : t0", "1=e0 2=e0 r=e0",
		"AtomicCompareExchange AtomicCompareExchangeWeak"},
	{"<execution_scope> , <memory_scope> , <memory_semantics> {}", "", "ControlBarrier"},
	{"<execution_scope> <memory_scope> <memory_semantics> {}", "", "INTEL.ControlBarrierArrive INTEL.ControlBarrierWait"},
	{"<memory_scope> , <memory_semantics> {}", "", "MemoryBarrier"},

	{"<execution_scope> %0 , %1 {} : t0 , t1", "r=0", `GroupBroadcast GroupNonUniformBroadcast GroupNonUniformShuffle
		GroupNonUniformShuffleDown GroupNonUniformShuffleUp GroupNonUniformShuffleXor`},
	{"<execution_scope> %0 %1 {} : t0 , t1", "r=0", "GroupNonUniformQuadSwap"},
	{"<execution_scope> <group_operation> %0 {} : t0", "r=0", `GroupFAdd GroupFMax GroupFMin KHR.GroupFMul GroupIAdd
		KHR.GroupIMul GroupSMax GroupSMin GroupUMax GroupUMin`},
	{"<execution_scope> %0 {} : t0 , tr", "", "GroupNonUniformAllEqual GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB"},
	{"<execution_scope> %0 {} : tr", "0=B", "GroupNonUniformAll GroupNonUniformAny GroupNonUniformBallot"},
	{"<execution_scope> {} : tr", "", "GroupNonUniformElect"},
	{"<execution_scope> <group_operation> %0 cluster_size(%1) {} : t0 ,t1* -> tr", "", `GroupNonUniformBallotBitCount
		GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformFAdd GroupNonUniformFMax
		GroupNonUniformFMin GroupNonUniformFMul GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformLogicalAnd
		GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformSMax GroupNonUniformSMin GroupNonUniformUMax
		GroupNonUniformUMin`},
	{"<execution_scope> %0 , %1 ,cluster_size(%2) {} : t0 , t1 ,t2* -> tr", "", "GroupNonUniformRotateKHR"},
	{"%0 {} : tr", "0=B", "KHR.SubgroupBallot"},

	{"%0 {} : t0", "r=e0", "Image"},
	{"%0 , %1 [image_operands] ,%2* {} : t0 , t1 ,t2* -> tr", "", "ImageFetch ImageRead ImageSampleExplicitLod ImageSampleImplicitLod"},
	{"%0 , %1 , %2 [image_operands] ,%3* {} : t0 , t1 , t2 ,t3* -> tr", "", "ImageDrefGather ImageSampleProjDrefImplicitLod"},
	{"%0 , %1 , %2 [image_operands] ,%3* {} : t0 , t1 , t2 ,t3*", "", "ImageWrite"},

	{"{} : =cooperative_matrix_type", "r=I", "KHR.CooperativeMatrixLength"},
	{"%0 , %1 , <matrix_layout> ,<memory_operand> {} : t0 , t1 -> tr", "", "KHR.CooperativeMatrixLoad"},
	{"%0 , %1 , %2 , <matrix_layout> ,<memory_operand> {} : t0 , t1 , t2", "", "KHR.CooperativeMatrixStore"},
	{"%0 , %1 , %2 ,<matrix_operands> {} : t0 , t1 -> t2", "r=2", "KHR.CooperativeMatrixMulAdd"},
}

func formOf(name string, info *spvop.Info) *form {
	name = strings.TrimPrefix(name, "spirv.")
	for _, family := range upstreamForms {
		for member := range strings.FieldsSeq(family.ops) {
			if member == name {
				return compileForm(family.syntax, family.rules, info)
			}
		}
	}
	return compileForm(regular, "", info)
}
