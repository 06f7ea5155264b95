package emulate

import (
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// field is a number that is some bits of a word, plus a bias. Quantized weights are such.
type field struct {
	word       *ir.Value
	low, width int
	signed     bool
	bias       int64
}

const widestField = 16

// Fields converts fields to f32 where they lie, however they were shifted, masked and extended on the way. The result is the same.
func Fields(fn *ir.Op, t *target.Target) {
	b := formula.In(fn)
	for op := range fn.Walk() {
		if !op.Is(arith.SIToFP, arith.UIToFP) || op.Arg(0).Type() != ir.I32 || op.Result(0).Type() != ir.F32 {
			continue
		}
		f := fieldOf(op.Arg(0), 0)
		if least, _ := f.limits(); f.width <= widestField && max(f.bias, -f.bias) <= 1<<f.width && (least >= 0 || op.Is(arith.SIToFP)) {
			b.Before(op)
			op.ReplaceWith(f.toFloat(b.Of(f.word), t.Prices.Shift > 1).Value)
		}
	}
}

func (f field) limits() (least, most int64) {
	if f.signed {
		return f.bias - 1<<(f.width-1), f.bias + 1<<(f.width-1) - 1
	}
	return f.bias, f.bias + 1<<f.width - 1
}

// withConstant returns the op that makes v from a value and a constant, and those two. A multiplication by a power of two is a shift.
func withConstant(v *ir.Value) (def *ir.OpDef, x *ir.Value, c int64) {
	op := v.Op()
	if !op.Is(arith.AddI, arith.SubI, arith.AndI, arith.MulI, arith.ShLI, arith.ShRUI, arith.ShRSI) {
		return nil, nil, 0
	}
	c, ok := op.Arg(1).ConstantInt()
	switch {
	case !ok, op.Is(arith.ShLI, arith.ShRUI, arith.ShRSI) && (c < 0 || c > 31):
		return nil, nil, 0
	case op.Is(arith.MulI) && bits.OnesCount32(uint32(c)) == 1:
		return arith.ShLI, op.Arg(0), int64(bits.TrailingZeros32(uint32(c)))
	case op.Is(arith.SubI):
		return arith.AddI, op.Arg(0), -c
	}
	return op.Def, op.Arg(0), c
}

// maxSteps bounds the ops that are followed back from a conversion.
const maxSteps = 16

// fieldOf returns the field that equals the i32 v. At worst that is all of v.
func fieldOf(v *ir.Value, steps int) field {
	def, x, c := withConstant(v)
	within := func(v *ir.Value, lo, hi int64) (field, bool) {
		f := fieldOf(v, steps+1)
		least, most := f.limits()
		return f, f.width <= widestField && lo <= least && most <= hi
	}
	switch {
	case steps == maxSteps:
	case def == arith.AddI && max(c, -c) <= 1<<widestField:
		if f, ok := within(x, math.MinInt32, math.MaxInt32); ok {
			f.bias += c
			return f
		}
	case def == arith.AndI && c > 0 && c&(c+1) == 0:
		if f, ok := within(x, 0, c); ok {
			return f
		}
	case def == arith.ShRSI:
		// It may extend the sign of a number that has it already.
		if inner, y, up := withConstant(x); inner == arith.ShLI && up == c {
			if f, ok := within(y, -1<<(31-c), 1<<(31-c)-1); ok {
				return f
			}
		}
		f := bitsOf(x, int(c), int(32-c))
		f.signed = f.width == int(32-c)
		return f
	}
	f := bitsOf(v, 0, 32)
	f.signed = f.width == 32
	return f
}

// bitsOf returns the unsigned field that equals some bits of v.
func bitsOf(v *ir.Value, low, width int) field {
	for range maxSteps {
		def, x, c := withConstant(v)
		mask := uint64(uint32(c)) >> low & (1<<width - 1)
		switch n := int(c); {
		case def == arith.ShRUI && low+n < 32, def == arith.ShRSI && low+n+width <= 32:
			low, width = low+n, min(width, 32-low-n)
		case def == arith.ShLI && low >= n:
			low -= n
		case def == arith.AndI && mask != 0 && mask&(mask+1) == 0:
			width = bits.Len64(mask)
		default:
			return field{word: v, low: low, width: width}
		}
		v = x
	}
	return field{word: v, low: low, width: width}
}

func (f field) toFloat(word val, slowShifts bool) val {
	switch {
	case slowShifts && f.low+f.width <= fractionBits:
		return f.fromMantissa(word)
	case slowShifts:
		return f.fromTop(word)
	case !f.signed && f.bias == -1<<(f.width-1):
		word, f = f.flipped(word)
	}
	if f.signed {
		return word.Shl(32 - f.low - f.width).Sar(32 - f.width).Add(f.bias).Signed(ir.F32)
	}
	return word.Shr(f.low).And(1<<f.width - 1).Add(f.bias).Signed(ir.F32)
}

// flipped returns the same number as a field of the other signedness. It flips the top bits of all such fields of the word, so that a driver does that once.
func (f field) flipped(word val) (val, field) {
	tops := uint64(0)
	for at := (f.low + f.width - 1) % f.width; at < 32; at += f.width {
		tops |= 1 << at
	}
	if f.signed = !f.signed; f.signed {
		f.bias += 1 << (f.width - 1)
	} else {
		f.bias -= 1 << (f.width - 1)
	}
	return word.Xor(tops), f
}

// fromMantissa makes the bits part of a float, and subtracts the rest of that.
func (f field) fromMantissa(word val) val {
	if f.signed {
		word, f = f.flipped(word)
	}
	one := math.Ldexp(1, fractionBits-f.low)
	return word.And(uint64(1<<f.width-1) << f.low).Or(uint64(math.Float32bits(float32(one)))).As(ir.F32).Sub(one - float64(f.bias))
}

// fromTop converts the field at the top of a word, and scales it down.
func (f field) fromTop(word val) val {
	if !f.signed {
		word, f = f.flipped(word)
	}
	low := 32 - f.width
	x := word.Mul(uint64(1) << (low - f.low)).And(uint64(1<<f.width-1) << low).Signed(ir.F32).Mul(math.Ldexp(1, -low))
	if f.bias == 0 {
		return x
	}
	return x.Add(float64(f.bias))
}
