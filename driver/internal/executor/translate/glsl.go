package translate

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// glsl translates an instruction of GLSL.std.450.
func (t *translator) glsl(op spec.GL, result *typ, args []uint32) []code.Reg {
	switch op {
	case spec.GLDeterminant, spec.GLMatrixInverse:
		matrix, n := t.scalars(args[0]), t.typeOf(args[0]).count
		if len(matrix) != n*n {
			t.refuse("the matrix must be square")
		}
		if op == spec.GLDeterminant {
			return []code.Reg{t.determinant(matrix, n)}
		}
		return t.inverse(matrix, n)
	case spec.GLModf, spec.GLModfStruct, spec.GLFrexp, spec.GLFrexpStruct:
		return t.split(op, args)
	case spec.GLPackDouble2x32, spec.GLUnpackDouble2x32:
		return t.repack(t.scalars(args[0]), result.width)
	case spec.GLPackSnorm4x8, spec.GLPackUnorm4x8, spec.GLPackSnorm2x16, spec.GLPackUnorm2x16, spec.GLPackHalf2x16:
		x := t.scalars(args[0])
		return t.repack(each(len(x), func(i int) code.Reg { return t.pack(op, x[i], 32/len(x)) }), 32)
	case spec.GLUnpackSnorm4x8, spec.GLUnpackUnorm4x8, spec.GLUnpackSnorm2x16, spec.GLUnpackUnorm2x16, spec.GLUnpackHalf2x16:
		parts := t.repack(t.scalars(args[0]), 32/result.scalars)
		return each(len(parts), func(i int) code.Reg { return t.unpack(op, parts[i]) })
	case spec.GLLength, spec.GLDistance, spec.GLCross, spec.GLNormalize, spec.GLFaceForward, spec.GLReflect, spec.GLRefract:
		return t.geometry(op, args)
	}
	return t.zip(result.scalars, args, func(x ...code.Reg) code.Reg { return t.glslComponent(op, x) })
}

func (t *translator) glslComponent(op spec.GL, x []code.Reg) code.Reg {
	switch op {
	case spec.GLFClamp, spec.GLNClamp:
		return t.gl(spec.GLNMin, t.gl(spec.GLNMax, x[0], x[1]), x[2])
	case spec.GLUClamp:
		return t.gl(spec.GLUMin, t.gl(spec.GLUMax, x[0], x[1]), x[2])
	case spec.GLSClamp:
		return t.gl(spec.GLSMin, t.gl(spec.GLSMax, x[0], x[1]), x[2])
	case spec.GLFMix:
		return t.fadd(t.fmul(x[0], t.fsub(t.floatLike(x[0], 1), x[2])), t.fmul(x[1], x[2]))
	case spec.GLSmoothStep:
		s := t.clamp(t.op(spec.OpFDiv, t.fsub(x[2], x[0]), t.fsub(x[1], x[0])), 0, 1)
		return t.fmul(t.fmul(s, s), t.fsub(t.floatLike(s, 3), t.fadd(s, s)))
	case spec.GLLdexp:
		return t.gl(op, x[0], t.convert(spec.OpSConvert, x[1], 32))
	}
	return t.gl(op, x...)
}

func (t *translator) clamp(x code.Reg, least, most float64) code.Reg {
	return t.glslComponent(spec.GLNClamp, []code.Reg{x, t.floatLike(x, least), t.floatLike(x, most)})
}

// split translates the instructions that give a fraction and a second result.
func (t *translator) split(op spec.GL, args []uint32) []code.Reg {
	first, second := spec.GLModf, spec.GLTrunc
	if op == spec.GLFrexp || op == spec.GLFrexpStruct {
		first, second = spec.GLFrexp, spec.GLFrexpStruct
	}
	x := t.scalars(args[0])
	fractions := each(len(x), func(i int) code.Reg { return t.gl(first, x[i]) })
	others := each(len(x), func(i int) code.Reg { return t.gl(second, x[i]) })
	if len(args) == 1 {
		return append(fractions, others...)
	}
	t.store(t.pointer(args[1]), others)
	return fractions
}

func (t *translator) pack(op spec.GL, x code.Reg, width int) code.Reg {
	if op == spec.GLPackHalf2x16 {
		return t.convert(spec.OpFConvert, x, width)
	}
	conversion, least, scale := spec.OpConvertFToU, 0.0, alu.Mask(width)
	if op == spec.GLPackSnorm4x8 || op == spec.GLPackSnorm2x16 {
		conversion, least, scale = spec.OpConvertFToS, -1, alu.Mask(width-1)
	}
	scaled := t.fmul(t.clamp(x, least, 1), t.floatLike(x, float64(scale)))
	return t.convert(conversion, t.gl(spec.GLRoundEven, scaled), width)
}

func (t *translator) unpack(op spec.GL, part code.Reg) code.Reg {
	if op == spec.GLUnpackHalf2x16 {
		return t.convert(spec.OpFConvert, part, 32)
	}
	conversion, scale := spec.OpConvertUToF, alu.Mask(t.width(part))
	if op == spec.GLUnpackSnorm4x8 || op == spec.GLUnpackSnorm2x16 {
		conversion, scale = spec.OpConvertSToF, scale/2
	}
	x := t.convert(conversion, part, 32)
	return t.clamp(t.op(spec.OpFDiv, x, t.floatLike(x, float64(scale))), -1, 1)
}

func (t *translator) geometry(op spec.GL, args []uint32) []code.Reg {
	x := t.scalars(args[0])
	y := t.scalars(args[min(1, len(args)-1)])
	n, zero, one := len(x), t.floatLike(x[0], 0), t.floatLike(x[0], 1)
	norm := func(v []code.Reg) code.Reg { return t.gl(spec.GLSqrt, t.dot(v, v)) }
	switch op {
	case spec.GLLength:
		return []code.Reg{norm(x)}
	case spec.GLDistance:
		return []code.Reg{norm(each(n, func(i int) code.Reg { return t.fsub(x[i], y[i]) }))}
	case spec.GLNormalize:
		length := norm(x)
		return each(n, func(i int) code.Reg { return t.op(spec.OpFDiv, x[i], length) })
	case spec.GLCross:
		return each(n, func(i int) code.Reg {
			j, k := (i+1)%3, (i+2)%3
			return t.fsub(t.fmul(x[j], y[k]), t.fmul(y[j], x[k]))
		})
	case spec.GLFaceForward:
		facing := t.op(spec.OpFOrdLessThan, t.dot(t.scalars(args[2]), y), zero)
		return each(n, func(i int) code.Reg { return t.choose(facing, x[i], t.op(spec.OpFNegate, x[i])) })
	case spec.GLReflect:
		along := t.dot(x, y)
		return each(n, func(i int) code.Reg { return t.fsub(x[i], t.fmul(t.fadd(along, along), y[i])) })
	}
	eta, along := t.convert(spec.OpFConvert, t.scalar(args[2]), t.width(one)), t.dot(x, y)
	k := t.fsub(one, t.fmul(t.fmul(eta, eta), t.fsub(one, t.fmul(along, along))))
	reflected, bend := t.op(spec.OpFOrdLessThan, k, zero), t.fadd(t.fmul(eta, along), t.gl(spec.GLSqrt, k))
	return each(n, func(i int) code.Reg {
		return t.choose(reflected, zero, t.fsub(t.fmul(eta, x[i]), t.fmul(bend, y[i])))
	})
}
