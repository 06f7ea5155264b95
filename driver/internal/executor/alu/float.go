package alu

import (
	"math"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/spirv/spec"
)

func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }

// Decode returns the number that the bits of a float stand for.
func Decode(x uint64, width int) float64 {
	switch width {
	case 16:
		return float64(float16.Frombits(uint16(x)).Float32())
	case 32:
		return float64(f32(x))
	}
	return math.Float64frombits(x)
}

// Encode returns the bits of the float that is nearest to x.
func Encode(x float64, width int) uint64 {
	switch width {
	case 16:
		if float64(float32(x)) != x { // rounding to 32 bits first could make a false tie
			_, exponent := math.Frexp(x)
			unit := math.Ldexp(1, max(exponent-11, -24))
			x = math.RoundToEven(x/unit) * unit
		}
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case 32:
		return bits32(float32(x))
	}
	return math.Float64bits(x)
}

// The lift functions compute in 64 bits and round once. They cost a call for each lane, so the
// common operations on 32 bits have loops of their own.

func lift1(width int, f func(x float64) float64) Kernel {
	return func(s Span) { s.map1(func(x uint64) uint64 { return Encode(f(Decode(x, width)), width) }) }
}

func lift2(width int, f func(x, y float64) float64) Kernel {
	return func(s Span) {
		s.map2(func(x, y uint64) uint64 { return Encode(f(Decode(x, width), Decode(y, width)), width) })
	}
}

func floating(op spec.Op, width int) Kernel {
	if run := floating32(op); run != nil && width == 32 {
		return run
	}
	switch op {
	case spec.OpFNegate:
		sign := uint64(1) << (width - 1)
		return func(s Span) { s.map1(func(x uint64) uint64 { return x ^ sign }) }
	case spec.OpFAdd:
		return lift2(width, func(x, y float64) float64 { return x + y })
	case spec.OpFSub:
		return lift2(width, func(x, y float64) float64 { return x - y })
	case spec.OpFMul:
		return lift2(width, func(x, y float64) float64 { return x * y })
	case spec.OpFDiv:
		return lift2(width, func(x, y float64) float64 { return x / y })
	case spec.OpFRem:
		return lift2(width, math.Mod)
	case spec.OpFMod:
		return lift2(width, flooredMod)
	case spec.OpQuantizeToF16:
		return lift1(width, quantize)
	}
	return nil
}

//go:noinline
func floating32(op spec.Op) Kernel {
	switch op {
	case spec.OpFAdd:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bits32(f32(x) + f32(y)) }) }
	case spec.OpFSub:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bits32(f32(x) - f32(y)) }) }
	case spec.OpFMul:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bits32(f32(x) * f32(y)) }) }
	case spec.OpFDiv:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bits32(f32(x) / f32(y)) }) }
	}
	return nil
}

func flooredMod(x, y float64) float64 {
	rest := math.Mod(x, y)
	if rest != 0 && (rest < 0) != (y < 0) {
		rest += y
	}
	return rest
}

func quantize(x float64) float64 {
	const leastNormal = 0x1p-14
	if x = Decode(Encode(x, 16), 16); math.Abs(x) < leastNormal {
		return math.Copysign(0, x)
	}
	return x
}

// A comparison is the set of outcomes for which it holds, with a bit for each.
const (
	unordered = 1 << iota
	less
	equal
	_
	greater
)

func outcomes(op spec.Op) uint64 {
	switch op {
	case spec.OpFOrdEqual:
		return equal
	case spec.OpFOrdNotEqual:
		return less | greater
	case spec.OpFOrdLessThan:
		return less
	case spec.OpFOrdLessThanEqual:
		return less | equal
	case spec.OpFOrdGreaterThan:
		return greater
	case spec.OpFOrdGreaterThanEqual:
		return greater | equal
	case spec.OpFUnordEqual, spec.OpFUnordNotEqual, spec.OpFUnordLessThan, spec.OpFUnordLessThanEqual,
		spec.OpFUnordGreaterThan, spec.OpFUnordGreaterThanEqual:
		return unordered | outcomes(op-1) // each follows its ordered twin
	}
	return 0
}

// outcome returns the position of the bit for how x relates to y.
func outcome[F float32 | float64](x, y F) uint64 { return bit(x < y) | bit(x == y)<<1 | bit(x > y)<<2 }

func floatTest(op spec.Op, width int) Kernel {
	switch wanted := outcomes(op); {
	case op == spec.OpIsNan || op == spec.OpIsInf:
		magnitude, infinity := Mask(width-1), Encode(math.Inf(1), width)
		if op == spec.OpIsNan {
			return func(s Span) { s.map1(func(x uint64) uint64 { return bit(x&magnitude > infinity) }) }
		}
		return func(s Span) { s.map1(func(x uint64) uint64 { return bit(x&magnitude == infinity) }) }
	case wanted == 0:
		return nil
	case width == 32 && wanted == less:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(f32(x) < f32(y)) }) }
	case width == 32 && wanted == greater:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return bit(f32(x) > f32(y)) }) }
	case width == 32:
		return func(s Span) { s.map2(func(x, y uint64) uint64 { return wanted >> outcome(f32(x), f32(y)) & 1 }) }
	default:
		return func(s Span) {
			s.map2(func(x, y uint64) uint64 { return wanted >> outcome(Decode(x, width), Decode(y, width)) & 1 })
		}
	}
}

// Convert returns a conversion between two widths. Floats that do not fit an integer saturate.
func Convert(op spec.Op, from, to int) Op {
	mask := Mask(to)
	converted := Op{Width: to, Name: Name{Core: op, From: from}}
	switch op {
	case spec.OpUConvert:
		converted.Flow = FlowShift
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return x & mask }) }
	case spec.OpSConvert:
		converted.Flow = FlowShift
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return uint64(Signed(x, from)) & mask }) }
	case spec.OpFConvert:
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return Encode(Decode(x, from), to) }) }
	case spec.OpConvertSToF:
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return fromInteger(Signed(x, from), to) }) }
	case spec.OpConvertUToF:
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return fromInteger(x, to) }) }
	case spec.OpConvertFToS:
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return toSigned(Decode(x, from), to) & mask }) }
	case spec.OpConvertFToU:
		converted.Run = func(s Span) { s.map1(func(x uint64) uint64 { return toUnsigned(Decode(x, from), mask) }) }
	}
	return converted
}

func fromInteger[I int64 | uint64](x I, width int) uint64 {
	if width == 32 {
		return bits32(float32(x))
	}
	return Encode(float64(x), width)
}

func toSigned(x float64, width int) uint64 {
	if x < 0 {
		return -toUnsigned(-x, 1<<(width-1))
	}
	return toUnsigned(x, Mask(width-1))
}

func toUnsigned(x float64, most uint64) uint64 {
	switch {
	case x >= float64(most):
		return most
	case x > 0:
		return uint64(x)
	}
	return 0
}
