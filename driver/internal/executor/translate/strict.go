package translate

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// strictness makes arithmetic as bad as Vulkan allows, short of what the module forbids and what the target promises.
type strictness struct {
	*translator
	// modes has the execution modes of float controls, with their widths.
	modes map[[2]int]bool
	// products are the multiplications that an addition may take in.
	products map[code.Reg]product
	// clean has the values that are known not to be denormal.
	clean map[code.Reg]bool
	// reportedSize is the built-in SubgroupSize.
	reportedSize int
}

type product struct {
	x, y  code.Reg
	block *code.Block
}

// newStrictness returns nil unless the translation is strict.
func newStrictness(t *translator) *strictness {
	if t.Strict == nil {
		return nil
	}
	s := &strictness{t, map[[2]int]bool{}, map[code.Reg]product{}, map[code.Reg]bool{}, t.SubgroupSize}
	for in := range t.module.Outline() {
		if in.Op == spec.OpExecutionMode && len(in.Args) == 3 {
			s.modes[[2]int{int(in.Args[1]), int(in.Args[2])}] = true
		}
	}
	// A GPU may leave half of the lanes idle unless it is asked for full subgroups.
	needsAll := func(in spvbin.Inst) bool {
		return in.Op == spec.OpTypeCooperativeMatrixKHR || in.Op == spec.OpGroupNonUniformRotateKHR
	}
	if !t.Kernel.FullSubgroups && !t.Strict.CPU && t.SubgroupSize > 4 &&
		!t.module.Has(spec.CapabilityGroupNonUniformClustered) && !slices.ContainsFunc(t.module.Insts, needsAll) {
		t.SubgroupSize /= 2
		t.program.SubgroupSize = t.SubgroupSize
	}
	return s
}

// applies reports whether the current instruction has freedoms. Sampling is built from arithmetic, but has rules of its own.
func (s *strictness) applies() bool { return s != nil && s.inst.Op.Inst().Class != "Image" }

func (s *strictness) asks(mode spec.ExecutionMode, width int) bool {
	return s.modes[[2]int{int(mode), width}]
}

func (s *strictness) mayContract() bool {
	_, forbidden := s.decoration(s.inst.Result, noMember, spec.DecorationNoContraction)
	return !forbidden
}

// flush makes a denormal zero.
func (s *strictness) flush(x code.Reg) code.Reg {
	width := s.width(x)
	if s.clean[x] || s.asks(spec.ExecutionModeDenormPreserve, width) {
		return x
	}
	sign, exponent := uint64(1)<<(width-1), alu.Encode(math.Inf(1), width)
	x = s.apply(alu.Func(width, func(x, _, _ uint64) uint64 {
		if x&exponent == 0 {
			return x & sign
		}
		return x
	}), x)
	s.clean[x] = true
	return x
}

func (s *strictness) flushAll(args []code.Reg) []code.Reg {
	return each(len(args), func(i int) code.Reg { return s.flush(args[i]) })
}

// float applies an operation from floats to a float.
func (s *strictness) float(op alu.Op, args ...code.Reg) code.Reg {
	return s.flush(s.apply(op, s.flushAll(args)...))
}

// core translates an operation of [alu.Core].
func (s *strictness) core(op spec.Op, args []code.Reg) code.Reg {
	width := s.width(args[0])
	exact := alu.Core(op, width)
	switch {
	case op == spec.OpFMul:
		result := s.float(exact, args...)
		if s.mayContract() {
			s.products[result] = product{args[0], args[1], s.block}
		}
		return result
	case op == spec.OpFAdd || op == spec.OpFSub:
		return s.sum(op, args[0], args[1])
	case op == spec.OpFDiv && !s.Strict.ExactDivision:
		return s.float(divideByReciprocal(width), args...)
	case op == spec.OpFDiv:
		return s.float(exact, args...)
	case op == spec.OpFRem || op == spec.OpFMod:
		whole := map[spec.Op]spec.GL{spec.OpFRem: spec.GLTrunc, spec.OpFMod: spec.GLFloor}[op]
		return s.fsub(args[0], s.fmul(args[1], s.gl(whole, s.op(spec.OpFDiv, args...))))
	case op == spec.OpIsNan || op == spec.OpIsInf:
		if !s.asks(spec.ExecutionModeSignedZeroInfNanPreserve, width) {
			return s.constant(0, 1)
		}
	case op >= spec.OpFOrdEqual && op <= spec.OpFUnordGreaterThanEqual:
		return s.compare(op, args[0], args[1])
	case op == s.inst.Op: // the translator's own uses count on their results
		if undefined := undefinedFor(op, width); undefined != nil {
			return s.spoil(exact, undefined, args)
		}
	}
	return s.apply(exact, args...)
}

// sum fuses what it may.
func (s *strictness) sum(op spec.Op, x, y code.Reg) code.Reg {
	fused := alu.GLSL(spec.GLFma, s.width(x))
	signed := func(v code.Reg) code.Reg {
		if op == spec.OpFSub {
			return s.op(spec.OpFNegate, v)
		}
		return v
	}
	if p := s.products[x]; p.block == s.block && s.mayContract() {
		return s.float(fused, p.x, p.y, signed(y))
	}
	if p := s.products[y]; p.block == s.block && s.mayContract() {
		return s.float(fused, signed(p.x), p.y, x)
	}
	return s.float(alu.Core(op, s.width(x)), x, y)
}

// compare folds what a compiler would that takes all values to be finite.
func (s *strictness) compare(op spec.Op, x, y code.Reg) code.Reg {
	width := s.width(x)
	isInfinite := func(v code.Reg) bool {
		bits, known := s.known(v)
		return known && math.IsInf(alu.Decode(bits, width), 0)
	}
	switch one := s.floatLike(x, 1); {
	case s.asks(spec.ExecutionModeSignedZeroInfNanPreserve, width):
	case x == y:
		x, y = one, one
	case isInfinite(x):
		y = one
	case isInfinite(y):
		x = one
	}
	return s.apply(alu.Core(op, width), s.flush(x), s.flush(y))
}

// spoil gives junk for the operands on which an operation is undefined.
func (s *strictness) spoil(op alu.Op, undefined func(x, y uint64) bool, args []code.Reg) code.Reg {
	test := alu.Func(1, func(x, y, _ uint64) uint64 {
		if undefined(x, y) {
			return 1
		}
		return 0
	})
	return s.choose(s.apply(test, args...), s.constant(0xa5a5a5a5a5a5a5a5, op.Width), s.apply(op, args...))
}

// glsl translates an operation of [alu.GLSL].
func (s *strictness) glsl(op spec.GL, args []code.Reg) code.Reg {
	width := s.width(args[0])
	exact := alu.GLSL(op, width)
	switch bound := errorBound(op, width); {
	case op == spec.GLFma && (s.mayContract() || !s.Strict.ExactFma):
		return s.float(alu.Core(spec.OpFAdd, width), s.float(alu.Core(spec.OpFMul, width), args[:2]...), args[2])
	case op == spec.GLFMin || op == spec.GLFMax:
		isNaN := func(x uint64) bool { return math.IsNaN(alu.Decode(x, width)) }
		return s.spoil(exact, func(x, y uint64) bool { return isNaN(x) || isNaN(y) }, s.flushAll(args))
	case op == spec.GLPow:
		return s.gl(spec.GLExp2, s.fmul(args[1], s.gl(spec.GLLog2, args[0])))
	case op == spec.GLFma, op == spec.GLFloor, op == spec.GLCeil, op == spec.GLFract, op == spec.GLSqrt && s.Strict.ExactDivision:
		return s.float(exact, args...)
	case bound != nil:
		losesNaN := !s.Strict.ExpKeepsNaN && (op == spec.GLExp || op == spec.GLExp2)
		return s.float(misplace(width, bound, losesNaN), s.float(exact, args...), args[0])
	}
	return s.apply(exact, args...)
}

// conversion translates an operation of [alu.Convert].
func (s *strictness) conversion(op spec.Op, x code.Reg, to int) code.Reg {
	from := s.width(x)
	exact := alu.Convert(op, from, to)
	switch {
	case op == spec.OpFConvert && to == 16 && !s.asks(spec.ExecutionModeRoundingModeRTE, to) && !s.hasRounding():
		return s.float(narrowTowardZero(from), x)
	case op == spec.OpFConvert:
		return s.float(exact, x)
	case op == s.inst.Op && (op == spec.OpConvertFToS || op == spec.OpConvertFToU):
		least, most := 0.0, math.Ldexp(1, to)
		if op == spec.OpConvertFToS {
			least, most = -most/2, most/2
		}
		return s.spoil(exact, func(x, _ uint64) bool {
			whole := math.Trunc(alu.Decode(x, from))
			return math.IsNaN(whole) || whole < least || whole >= most
		}, []code.Reg{x})
	}
	return s.apply(exact, x)
}

func (s *strictness) hasRounding() bool {
	_, has := s.decoration(s.inst.Result, noMember, spec.DecorationFPRoundingMode)
	return has
}
