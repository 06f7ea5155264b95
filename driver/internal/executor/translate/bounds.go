package translate

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/spirv/spec"
)

// This file has the errors that Vulkan allows an instruction, for a strict translation.

// undefinedFor returns the test of the operands on which an integer operation has no defined result, or nil.
func undefinedFor(op spec.Op, width int) func(x, y uint64) bool {
	sign := uint64(1) << (width - 1)
	switch op {
	case spec.OpShiftLeftLogical, spec.OpShiftRightLogical, spec.OpShiftRightArithmetic:
		return func(_, y uint64) bool { return y >= uint64(width) }
	case spec.OpUDiv, spec.OpUMod:
		return func(_, y uint64) bool { return y == 0 }
	case spec.OpSDiv:
		return func(x, y uint64) bool { return y == 0 || x == sign && y == alu.Mask(width) }
	case spec.OpSRem, spec.OpSMod:
		return func(x, y uint64) bool { return y == 0 || (x|y)&sign != 0 }
	}
	return nil
}

// ulp returns the distance between the floats next to x.
func ulp(x float64, width int) float64 {
	bits := alu.Encode(math.Abs(x), width)
	return alu.Decode(bits|1, width) - alu.Decode(bits&^1, width)
}

// A leeway gives the error that a function may have, from its result and its first argument.
type leeway func(result, x float64) float64

// errorBound returns that of a built-in, or nil if it is exact. Where Vulkan gives f64 only the bounds of f32,
// or derives one from a formula, this takes a few ulps.
func errorBound(op spec.GL, width int) leeway {
	// The exact result has been rounded already.
	ulps := func(n float64) leeway {
		return func(result, _ float64) float64 { return math.Floor(n-0.5) * ulp(result, width) }
	}
	switch op {
	case spec.GLExp, spec.GLExp2:
		return func(result, x float64) float64 { return ulps(3+2*math.Abs(x))(result, x) }
	case spec.GLLog, spec.GLLog2:
		return func(result, x float64) float64 {
			if x >= 0.5 && x <= 2 {
				return 0x1p-21 - ulp(result, width)
			}
			return ulps(3)(result, x)
		}
	case spec.GLInverseSqrt:
		return ulps(2)
	case spec.GLSqrt:
		return ulps(4.5)
	case spec.GLSin, spec.GLCos, spec.GLTan:
		return func(result, _ float64) float64 { return 0x1p-11 - ulp(result, width) }
	case spec.GLAsin, spec.GLAcos, spec.GLAtan, spec.GLAtan2:
		if width == 16 {
			return ulps(5)
		}
		return ulps(4096)
	case spec.GLSinh, spec.GLCosh, spec.GLTanh, spec.GLAsinh, spec.GLAcosh, spec.GLAtanh:
		return func(result, _ float64) float64 { return ulps(4)(max(math.Abs(result), 1), 0) }
	}
	return nil
}

// anySign returns 1 or -1, always the same for the same bits.
func anySign(bits uint64) float64 { return float64(bits*0x9e3779b97f4a7c15>>63)*2 - 1 }

// displace adds an error to a finite number, but never so that it overflows.
func displace(x, by float64, width int) uint64 {
	moved := alu.Encode(x+by, width)
	if v := alu.Decode(moved, width); math.IsInf(v, 0) || math.IsNaN(v) {
		return alu.Encode(x, width)
	}
	return moved
}

// misplace returns the operation that gives a result, which is its first operand, the whole error for the argument that is its second.
func misplace(width int, allowed leeway, losesNaN bool) alu.Op {
	return alu.Func(width, func(result, x, _ uint64) uint64 {
		r := alu.Decode(result, width)
		switch {
		case losesNaN && math.IsNaN(r):
			return alu.Encode(math.Inf(1), width)
		case r == 0:
			return result
		}
		return displace(r, anySign(x)*allowed(r, alu.Decode(x, width)), width)
	})
}

// divideByReciprocal errs to the side that x * (1/y) does, by all of the 2.5 ulps. Like that, it gives 0 if 1/y is denormal.
func divideByReciprocal(width int) alu.Op {
	round := func(v float64) float64 { return alu.Decode(alu.Encode(v, width), width) }
	exponent := alu.Encode(math.Inf(1), width)
	return alu.Func(width, func(a, b, _ uint64) uint64 {
		x, y := alu.Decode(a, width), alu.Decode(b, width)
		exact, reciprocal := round(x/y), round(1/y)
		if alu.Encode(reciprocal, width)&exponent == 0 {
			return alu.Encode(x*math.Copysign(0, y), width)
		}
		side := anySign(a + b)
		if quotient := round(x * reciprocal); quotient != exact {
			side = math.Copysign(1, quotient-exact)
		}
		if exact == 0 {
			return alu.Encode(exact, width)
		}
		return displace(exact, 2*side*ulp(exact, width), width)
	})
}

// narrowTowardZero converts to f16 as AMD's instruction for pairs does.
func narrowTowardZero(from int) alu.Op {
	return alu.Func(16, func(bits, _, _ uint64) uint64 {
		x := alu.Decode(bits, from)
		nearest := alu.Encode(x, 16)
		if math.Abs(alu.Decode(nearest, 16)) > math.Abs(x) {
			return nearest - 1
		}
		return nearest
	})
}
