package spvbin

import (
	"strings"

	"github.com/spvgen/spvgen/spirv/spec"
)

// A signature has one token for the result and one for each id operand; operands beyond the last
// token only have to be values. A token is a class, followed by any number of constraints.
//
//	f i b n   a float, integer, Boolean or numeric scalar; in upper case, a vector of them too
//	p m g s   a pointer, a matrix, an image, a sampled image
//	* -       any type; no result
//
//	= 1       the very type of the result; of the first operand
//	# w       as many components as the result; components as wide as the result's
//	~         as many components as the first operand, and as wide
//	e         the same component type as the result
//	@         the type that the first operand points to
//	v         a vector
//	2 3 4     that many components
//	u d       components of 32 bits; of 64 bits
func signature(op spec.Op) string {
	switch op {
	case spec.OpFNegate, spec.OpQuantizeToF16, spec.OpDPdx, spec.OpDPdy, spec.OpFwidth, spec.OpDPdxFine, spec.OpDPdyFine,
		spec.OpFwidthFine, spec.OpDPdxCoarse, spec.OpDPdyCoarse, spec.OpFwidthCoarse,
		spec.OpFAdd, spec.OpFSub, spec.OpFMul, spec.OpFDiv, spec.OpFRem, spec.OpFMod:
		return "F *= *="
	case spec.OpSNegate, spec.OpNot, spec.OpBitReverse, spec.OpIAdd, spec.OpISub, spec.OpIMul, spec.OpSDiv, spec.OpUDiv,
		spec.OpSRem, spec.OpSMod, spec.OpUMod, spec.OpBitwiseAnd, spec.OpBitwiseOr, spec.OpBitwiseXor:
		return "I I#w I#w"
	case spec.OpShiftLeftLogical, spec.OpShiftRightLogical, spec.OpShiftRightArithmetic:
		return "I I#w I#"
	case spec.OpBitFieldInsert:
		return "I *= *= i i"
	case spec.OpBitFieldSExtract, spec.OpBitFieldUExtract:
		return "I *= i i"
	case spec.OpBitCount, spec.OpSConvert, spec.OpUConvert, spec.OpSatConvertSToU, spec.OpSatConvertUToS:
		return "I I#"
	case spec.OpConvertFToS, spec.OpConvertFToU:
		return "I F#"
	case spec.OpConvertSToF, spec.OpConvertUToF:
		return "F I#"
	case spec.OpFConvert:
		return "F F#"
	case spec.OpConvertPtrToU:
		return "i p"
	case spec.OpConvertUToPtr:
		return "p i"
	case spec.OpIAddCarry, spec.OpISubBorrow, spec.OpUMulExtended, spec.OpSMulExtended:
		return "* I *1"
	case spec.OpVectorTimesScalar:
		return "Fv *= fe"
	case spec.OpDot:
		return "f Fve *1"
	case spec.OpSDot, spec.OpUDot, spec.OpSUDot, spec.OpSDotAccSat, spec.OpUDotAccSat, spec.OpSUDotAccSat:
		return "i I I~ *="
	case spec.OpMatrixTimesScalar:
		return "* *= ne"
	case spec.OpVectorTimesMatrix:
		return "Fv Fve me"
	case spec.OpMatrixTimesVector:
		return "Fv me Fve"
	case spec.OpMatrixTimesMatrix, spec.OpTranspose:
		return "m me me"
	case spec.OpOuterProduct:
		return "m Fve Fve"
	case spec.OpAny, spec.OpAll:
		return "b Bv"
	case spec.OpIsNan, spec.OpIsInf, spec.OpIsFinite, spec.OpIsNormal, spec.OpSignBitSet, spec.OpOrdered, spec.OpUnordered,
		spec.OpFOrdEqual, spec.OpFUnordEqual, spec.OpFOrdNotEqual, spec.OpFUnordNotEqual, spec.OpFOrdLessThan,
		spec.OpFUnordLessThan, spec.OpFOrdGreaterThan, spec.OpFUnordGreaterThan, spec.OpFOrdLessThanEqual,
		spec.OpFUnordLessThanEqual, spec.OpFOrdGreaterThanEqual, spec.OpFUnordGreaterThanEqual:
		return "B F# *1"
	case spec.OpIEqual, spec.OpINotEqual, spec.OpUGreaterThan, spec.OpSGreaterThan, spec.OpUGreaterThanEqual,
		spec.OpSGreaterThanEqual, spec.OpULessThan, spec.OpSLessThan, spec.OpULessThanEqual, spec.OpSLessThanEqual:
		return "B I# I~"
	case spec.OpLogicalEqual, spec.OpLogicalNotEqual, spec.OpLogicalOr, spec.OpLogicalAnd, spec.OpLogicalNot:
		return "B *= *="
	case spec.OpSelect:
		return "* B *= *="
	case spec.OpCopyObject:
		return "* *="
	case spec.OpExpectKHR:
		return "* *= *="
	case spec.OpAssumeTrueKHR:
		return "- b"
	case spec.OpVectorExtractDynamic:
		return "* *ve i"
	case spec.OpVectorInsertDynamic:
		return "*v *= *e i"
	case spec.OpVectorShuffle:
		return "*v *ve *ve"
	case spec.OpCompositeInsert:
		return "* * *="
	case spec.OpBitcast, spec.OpCompositeExtract, spec.OpCompositeConstruct, spec.OpCopyLogical, spec.OpUndef:
		return "*"
	}
	return effectSignature(op)
}

func effectSignature(op spec.Op) string {
	switch op {
	case spec.OpLoad:
		return "*@ p"
	case spec.OpStore:
		return "- p *@"
	case spec.OpCopyMemory, spec.OpCopyMemorySized:
		return "- p p"
	case spec.OpAccessChain, spec.OpInBoundsAccessChain:
		return "p p"
	case spec.OpPtrAccessChain, spec.OpInBoundsPtrAccessChain:
		return "p p i"
	case spec.OpArrayLength:
		return "i p"
	case spec.OpPtrEqual, spec.OpPtrNotEqual:
		return "b p p"
	case spec.OpPtrDiff:
		return "i p p"
	case spec.OpAtomicLoad, spec.OpAtomicExchange:
		return "n@ p iu iu *="
	case spec.OpAtomicStore:
		return "- p iu iu n@"
	case spec.OpAtomicCompareExchange, spec.OpAtomicCompareExchangeWeak:
		return "i@ p iu iu iu *= *="
	case spec.OpAtomicIIncrement, spec.OpAtomicIDecrement, spec.OpAtomicIAdd, spec.OpAtomicISub, spec.OpAtomicSMin,
		spec.OpAtomicUMin, spec.OpAtomicSMax, spec.OpAtomicUMax, spec.OpAtomicAnd, spec.OpAtomicOr, spec.OpAtomicXor:
		return "i@ p iu iu *="
	case spec.OpAtomicFAddEXT, spec.OpAtomicFMinEXT, spec.OpAtomicFMaxEXT:
		return "F@ p iu iu *="
	case spec.OpControlBarrier, spec.OpMemoryBarrier:
		return "- iu iu iu"
	case spec.OpGroupNonUniformElect, spec.OpGroupNonUniformAll, spec.OpGroupNonUniformAny:
		return "b iu b"
	case spec.OpGroupNonUniformAllEqual:
		return "b iu *"
	case spec.OpGroupNonUniformBroadcast, spec.OpGroupNonUniformBroadcastFirst, spec.OpGroupNonUniformShuffle,
		spec.OpGroupNonUniformShuffleXor, spec.OpGroupNonUniformShuffleUp, spec.OpGroupNonUniformShuffleDown,
		spec.OpGroupNonUniformQuadBroadcast, spec.OpGroupNonUniformQuadSwap, spec.OpGroupNonUniformRotateKHR:
		return "* iu *= i i"
	case spec.OpGroupNonUniformBallot:
		return "I4u iu b"
	case spec.OpGroupNonUniformInverseBallot, spec.OpGroupNonUniformBallotBitExtract:
		return "b iu I4u i"
	case spec.OpGroupNonUniformBallotBitCount, spec.OpGroupNonUniformBallotFindLSB, spec.OpGroupNonUniformBallotFindMSB:
		return "i iu I4u"
	case spec.OpGroupNonUniformIAdd, spec.OpGroupNonUniformIMul, spec.OpGroupNonUniformSMin, spec.OpGroupNonUniformUMin,
		spec.OpGroupNonUniformSMax, spec.OpGroupNonUniformUMax, spec.OpGroupNonUniformBitwiseAnd,
		spec.OpGroupNonUniformBitwiseOr, spec.OpGroupNonUniformBitwiseXor:
		return "I iu *= I"
	case spec.OpGroupNonUniformFAdd, spec.OpGroupNonUniformFMul, spec.OpGroupNonUniformFMin, spec.OpGroupNonUniformFMax:
		return "F iu *= I"
	case spec.OpGroupNonUniformLogicalAnd, spec.OpGroupNonUniformLogicalOr, spec.OpGroupNonUniformLogicalXor:
		return "B iu *= I"
	case spec.OpCooperativeMatrixLoadKHR:
		return "N p iu i"
	case spec.OpCooperativeMatrixStoreKHR:
		return "- p N iu i"
	case spec.OpCooperativeMatrixMulAddKHR:
		return "N N# N# N#"
	case spec.OpSampledImage:
		return "s g *"
	case spec.OpImage:
		return "g s"
	case spec.OpImageRead, spec.OpImageFetch:
		return "N g N"
	case spec.OpImageWrite:
		return "- g N N"
	case spec.OpImageTexelPointer:
		return "p p I i"
	case spec.OpImageQuerySize, spec.OpImageQuerySizeLod, spec.OpImageQueryLevels, spec.OpImageQuerySamples:
		return "I g i"
	case spec.OpImageSampleImplicitLod, spec.OpImageSampleExplicitLod, spec.OpImageSampleDrefImplicitLod,
		spec.OpImageSampleDrefExplicitLod, spec.OpImageSampleProjImplicitLod, spec.OpImageSampleProjExplicitLod,
		spec.OpImageSampleProjDrefImplicitLod, spec.OpImageSampleProjDrefExplicitLod, spec.OpImageGather,
		spec.OpImageDrefGather, spec.OpImageQueryLod:
		return "N s N"
	}
	return ""
}

func glslSignature(op spec.GL) string {
	switch op {
	case spec.GLSAbs, spec.GLSSign, spec.GLUMin, spec.GLSMin, spec.GLUMax, spec.GLSMax, spec.GLUClamp, spec.GLSClamp,
		spec.GLFindILsb, spec.GLFindSMsb, spec.GLFindUMsb:
		return "I I#w I#w I#w"
	case spec.GLDeterminant:
		return "f me"
	case spec.GLMatrixInverse:
		return "m *="
	case spec.GLModf, spec.GLFrexp:
		return "F *= p"
	case spec.GLModfStruct, spec.GLFrexpStruct:
		return "* F"
	case spec.GLLdexp:
		return "F *= I#"
	case spec.GLPackSnorm4x8, spec.GLPackUnorm4x8:
		return "iu F4u"
	case spec.GLPackSnorm2x16, spec.GLPackUnorm2x16, spec.GLPackHalf2x16:
		return "iu F2u"
	case spec.GLPackDouble2x32:
		return "fd I2u"
	case spec.GLUnpackSnorm2x16, spec.GLUnpackUnorm2x16, spec.GLUnpackHalf2x16:
		return "F2u iu"
	case spec.GLUnpackSnorm4x8, spec.GLUnpackUnorm4x8:
		return "F4u iu"
	case spec.GLUnpackDouble2x32:
		return "I2u fd"
	case spec.GLLength, spec.GLDistance:
		return "f Fe F~"
	case spec.GLCross:
		return "F3 *= *="
	case spec.GLRefract:
		return "F *= *= f"
	case spec.GLInterpolateAtCentroid, spec.GLInterpolateAtSample, spec.GLInterpolateAtOffset:
		return "F * N"
	}
	return "F *= *= *="
}

// shape summarises a type for signatures.
type shape struct {
	id        uint32
	class     byte   // as in a signature; 0 for other types
	component uint32 // id of the scalar type
	width     uint32
	count     int // of components or columns; anyCount for cooperative matrices and vectors
}

const anyCount = -1

func (m *Module) shapeOf(id uint32) shape {
	s := shape{id: id, component: id, count: 1}
	t := m.Def(id)
	if t == nil {
		return s
	}
	switch t.Op {
	case spec.OpTypeBool:
		s.class = 'b'
	case spec.OpTypeInt:
		s.class, s.width = 'i', t.Args[0]
	case spec.OpTypeFloat:
		s.class, s.width = 'f', t.Args[0]
	case spec.OpTypePointer, spec.OpTypeUntypedPointerKHR:
		s.class = 'p'
	case spec.OpTypeImage:
		s.class = 'g'
	case spec.OpTypeSampledImage:
		s.class = 's'
	case spec.OpTypeVector:
		s = m.shapeOf(t.Args[0])
		s.count = int(t.Args[1])
	case spec.OpTypeMatrix:
		s = m.shapeOf(t.Args[0])
		s.class, s.count = 'm', int(t.Args[1])
	case spec.OpTypeCooperativeMatrixKHR, spec.OpTypeCooperativeMatrixNV, spec.OpTypeVectorIdEXT:
		s = m.shapeOf(t.Args[0])
		s.count = anyCount
	}
	s.id = id
	return s
}

func (m *Module) checkSignature(in *Inst, signature string) error {
	resultToken, rest, _ := strings.Cut(signature, " ")
	result := m.shapeOf(in.Type)
	var first shape
	for id := range in.IDs() {
		def := m.Def(id)
		if !def.IsValue() || m.Def(def.Type).Op == spec.OpTypeVoid {
			return in.Errorf("the operand %%%d is not a value", id)
		}
		s := m.shapeOf(def.Type)
		if first.id == 0 {
			first = s
		}
		var token string
		token, rest, _ = strings.Cut(rest, " ")
		if want := m.mismatch(token, s, result, first); want != "" {
			return in.Errorf("the operand %%%d has the wrong type: it must %s", id, want)
		}
	}
	if want := m.mismatch(resultToken, result, result, first); want != "" {
		return in.Errorf("the result has the wrong type: it must %s", want)
	}
	return nil
}

// mismatch says what a type lacks to match a token, or returns "".
func (m *Module) mismatch(token string, s, result, first shape) string {
	for i := range len(token) {
		ok, want := true, ""
		switch c := token[i]; c {
		case 'f', 'F':
			ok, want = s.class == 'f', "be floating-point"
		case 'i', 'I':
			ok, want = s.class == 'i', "be an integer"
		case 'b', 'B':
			ok, want = s.class == 'b', "be Boolean"
		case 'n', 'N':
			ok, want = s.class == 'f' || s.class == 'i', "be numeric"
		case 'p':
			ok, want = s.class == c, "be a pointer"
		case 'm':
			ok, want = s.class == c, "be a matrix"
		case 'g':
			ok, want = s.class == c, "be an image"
		case 's':
			ok, want = s.class == c, "be a sampled image"
		case '=':
			ok, want = s.id == result.id, "be the result's type"
		case '1':
			ok, want = s.id == first.id, "be the first operand's type"
		case '#':
			ok, want = s.count == result.count, "have as many components as the result"
		case 'w':
			ok, want = s.width == result.width, "be as wide as the result"
		case '~':
			ok, want = s.count == first.count && s.width == first.width, "have the first operand's size"
		case 'e':
			ok, want = s.component == result.component, "have the result's component type"
		case '@':
			pointer := m.Def(first.id)
			ok, want = pointer.Op != spec.OpTypePointer || pointer.Args[1] == s.id, "be the type that the pointer points to"
		case 'v':
			ok, want = s.count != 1 && s.class != 'm', "be a vector"
		case '2', '3', '4':
			ok, want = s.count == int(c-'0'), "have "+token[i:i+1]+" components"
		case 'u':
			ok, want = s.width == 32, "be 32 bits wide"
		case 'd':
			ok, want = s.width == 64, "be 64 bits wide"
		}
		if !ok {
			return want
		}
	}
	if token != "" && s.count != 1 && strings.IndexByte("fibn", token[0]) >= 0 {
		return "be a scalar"
	}
	return ""
}
