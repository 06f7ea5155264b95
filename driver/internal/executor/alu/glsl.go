package alu

import (
	"math"

	"github.com/spvgen/spvgen/spirv/spec"
)

// GLSL returns an instruction of GLSL.std.450 that works on each component alone. Of those with two
// results, Modf and Frexp give the fraction, and FrexpStruct the exponent. Ldexp takes a 32-bit exponent.
func GLSL(op spec.GL, width int) Op {
	run := integerGLSL(op, width)
	if run == nil && width == 32 {
		run = glsl32(op)
	}
	switch {
	case run != nil:
	case op == spec.GLFrexpStruct:
		return Op{Width: 32, Name: Name{GL: op, From: width}, Run: func(s Span) {
			s.map1(func(x uint64) uint64 {
				_, exponent := math.Frexp(Decode(x, width))
				return uint64(uint32(exponent))
			})
		}}
	case function1(op) != nil:
		run = lift1(width, function1(op))
	default:
		run = floatGLSL(op, width)
	}
	return Op{Run: run, Width: width, Name: Name{GL: op, From: width}}
}

//go:noinline
func glsl32(op spec.GL) Kernel {
	switch op {
	case spec.GLFma:
		return func(s Span) {
			s.map3(func(x, y, z uint64) uint64 {
				sum := wide(x)*wide(y) + wide(z)
				if math.Float64bits(sum)&(1<<29-1) == 1<<28 { // it looks like a tie
					sum = fma(wide(x), wide(y), wide(z), 32)
				}
				return bits32(float32(sum))
			})
		}
	case spec.GLSqrt:
		return func(s Span) { s.map1(func(x uint64) uint64 { return bits32(float32(math.Sqrt(wide(x)))) }) }
	case spec.GLFloor:
		return func(s Span) { s.map1(func(x uint64) uint64 { return bits32(float32(math.Floor(wide(x)))) }) }
	case spec.GLExp2:
		return func(s Span) { s.map1(func(x uint64) uint64 { return bits32(float32(math.Exp(wide(x) * math.Ln2))) }) }
	case spec.GLFMin, spec.GLNMin:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return pick(f32(y) < f32(x) || isNaN32(x), y, x) }) }
	case spec.GLFMax, spec.GLNMax:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return pick(f32(y) > f32(x) || isNaN32(x), y, x) }) }
	}
	return nil
}

func wide(x uint64) float64 { return float64(f32(x)) }

func isNaN32(x uint64) bool { return uint32(x)<<1 > 0xff<<24 }

func pick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

func floatGLSL(op spec.GL, width int) Kernel {
	switch op {
	case spec.GLFAbs:
		magnitude := Mask(width - 1)
		return func(s Span) { s.map1(func(x uint64) uint64 { return x & magnitude }) }
	case spec.GLAtan2:
		return lift2(width, math.Atan2)
	case spec.GLPow:
		return lift2(width, math.Pow)
	case spec.GLFMin, spec.GLNMin:
		return lift2(width, func(x, y float64) float64 { return pick(y < x || math.IsNaN(x), y, x) })
	case spec.GLFMax, spec.GLNMax:
		return lift2(width, func(x, y float64) float64 { return pick(y > x || math.IsNaN(x), y, x) })
	case spec.GLStep:
		return lift2(width, func(edge, x float64) float64 { return pick(x < edge, 0.0, 1.0) })
	case spec.GLFma:
		return func(s Span) {
			s.map3(func(x, y, z uint64) uint64 {
				return Encode(fma(Decode(x, width), Decode(y, width), Decode(z, width), width), width)
			})
		}
	case spec.GLLdexp:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 { return Encode(math.Ldexp(Decode(x, width), int(int32(y))), width) })
		}
	}
	return nil
}

func function1(op spec.GL) func(float64) float64 {
	switch op {
	case spec.GLRound, spec.GLRoundEven:
		return math.RoundToEven
	case spec.GLTrunc:
		return math.Trunc
	case spec.GLFloor:
		return math.Floor
	case spec.GLCeil:
		return math.Ceil
	case spec.GLFract:
		return func(x float64) float64 { return x - math.Floor(x) }
	case spec.GLModf:
		return func(x float64) float64 { return math.Copysign(pick(math.IsInf(x, 0), 0, x-math.Trunc(x)), x) }
	case spec.GLFrexp:
		return func(x float64) float64 {
			fraction, _ := math.Frexp(x)
			return fraction
		}
	case spec.GLFSign:
		return func(x float64) float64 { return pick(x == 0 || math.IsNaN(x), x, math.Copysign(1, x)) }
	case spec.GLRadians:
		return func(x float64) float64 { return x * (math.Pi / 180) }
	case spec.GLDegrees:
		return func(x float64) float64 { return x * (180 / math.Pi) }
	case spec.GLSqrt:
		return math.Sqrt
	case spec.GLInverseSqrt:
		return func(x float64) float64 { return 1 / math.Sqrt(x) }
	}
	return transcendental[op]
}

var transcendental = map[spec.GL]func(float64) float64{
	spec.GLSin: math.Sin, spec.GLCos: math.Cos, spec.GLTan: math.Tan,
	spec.GLAsin: math.Asin, spec.GLAcos: math.Acos, spec.GLAtan: math.Atan,
	spec.GLSinh: math.Sinh, spec.GLCosh: math.Cosh, spec.GLTanh: math.Tanh,
	spec.GLAsinh: math.Asinh, spec.GLAcosh: math.Acosh, spec.GLAtanh: math.Atanh,
	spec.GLExp: math.Exp, spec.GLExp2: math.Exp2, spec.GLLog: math.Log, spec.GLLog2: math.Log2,
}

// fma returns a float64 that rounds to the given width as the exact x*y + z does.
func fma(x, y, z float64, width int) float64 {
	sum := math.FMA(x, y, z)
	if width == 64 || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	// The product of narrow floats is exact. An odd last bit keeps an inexact sum from looking like a tie.
	product := float64(x * y)
	part := sum - product
	if lost := (product - (sum - part)) + (z - part); math.Abs(lost) > 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}
