package emulate

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Narrow keeps the bits of each narrow value at the low end of an i32 or i64, whose other bits may
// hold anything. Narrow values remain only between a load or store and its cast, and on their way into a conversion that t has.
func Narrow(fn *ir.Op, t *target.Target) {
	b := formula.In(fn)
	split := func(t *ir.Type) []*ir.Type {
		if isNarrow(t) {
			return []*ir.Type{container(t)}
		}
		return nil
	}
	convert := func(op *ir.Op, args [][]val) []val {
		switch op.Def {
		case arith.Constant:
			c := op.Attr("value").(ir.ScalarAttr)
			return []val{b.Const(container(c.Type), c.Bits)}
		case gpu.SubgroupMmaConstantMatrix:
			return []val{b.Of(b.Value(op.Def, op.Result(0).Type(), args[0][0].Value))}
		case memref.Load:
			return []val{b.Of(memref.NewLoad(b.Builder, op.Arg(0), op.Arg(1))).Unsigned(ir.I32)}
		case memref.Store:
			memref.NewStore(b.Builder, args[0][0].Unsigned(op.Arg(0).Type()).Value, op.Arg(1), op.Arg(2))
			return nil
		}
		// A processor widens an f16 in one instruction, and exactly. So does a GPU that can be told to keep denormals and NaN.
		hasF16, keepsF16 := t.Float16 && t.Int16, !t.CPU && t.DenormPreserve16 && t.SignedZeroInfNanPreserve16
		if op.Is(arith.TruncF) && op.Result(0).Type() == ir.F16 && roundsAlike(op.Arg(0)) && hasF16 && keepsF16 && t.RoundingModeRTE16 {
			return []val{b.Of(b.Value(arith.TruncF, ir.F16, args[0][0].Value)).As(ir.I16).Unsigned(ir.I32)}
		}
		if op.Is(arith.ExtF) && op.Arg(0).Type() == ir.F16 && hasF16 && (t.CPU || keepsF16) {
			wide := b.Value(arith.ExtF, ir.F32, args[0][0].Unsigned(ir.I16).As(ir.F16).Value)
			return []val{b.Of(wide).Cast(arith.ExtF, op.Result(0).Type())}
		}
		if op.Is(arith.ExtF) && op.Arg(0).Type() == ir.F16 && t.Prices.Shift > 1 {
			return []val{fromF16ByFloats(args[0][0]).Cast(arith.ExtF, op.Result(0).Type())}
		}
		if len(args) != 1 || op.NumResults() != 1 {
			panic(unsupported(op))
		}
		return []val{narrowCast(op, args[0][0])}
	}
	(&retyper{b: b, split: split, convert: convert}).run(fn)
}

// roundsAlike reports whether an f32 gives the same f16 if a driver leaves out its own rounding, as RADV does.
// That holds for an integer, which is exact unless it overflows, and for a sum or a product of two f16.
func roundsAlike(v *ir.Value) bool {
	wasF16 := func(x *ir.Value) bool { return x.DefinedBy(arith.ExtF) != nil && x.Op().Arg(0).Type() == ir.F16 }
	op := v.Op()
	return v.Type() == ir.F32 && (op.Is(arith.SIToFP, arith.UIToFP) || op.Is(arith.AddF, arith.SubF, arith.MulF) && wasF16(op.Arg(0)) && wasF16(op.Arg(1)))
}

func narrowCast(op *ir.Op, x val) val {
	from, to := op.Arg(0).Type(), op.Result(0).Type()
	held := to
	if isNarrow(to) {
		held = container(to)
	}
	switch op.Def {
	case arith.Bitcast:
		return x
	case arith.TruncI:
		return x.Unsigned(held)
	case arith.ExtUI:
		return x.And(from.IntBits(-1)).Unsigned(held)
	case arith.ExtSI:
		return atTop(x, from.Width()).Sar(x.Type().Width() - from.Width()).Signed(held)
	case arith.ExtF, arith.TruncF:
		if x = decodeFloat(x, from); !to.IsNarrowFloat() {
			return x.Cast(arith.ExtF, to)
		}
		return encodeFloat(x, to)
	}
	panic(unsupported(op))
}

// decodeFloat returns the f32 whose bits in the narrow type t are at the low end of x. For any other type it returns x.
func decodeFloat(x val, t *ir.Type) val {
	switch {
	case t == ir.BF16:
		return atTop(x, 16).And(0xFFFF0000).As(ir.F32)
	case t == ir.F16:
		return fromF16(x)
	case t.IsNarrowFloat():
		return fromSmall(x, t.Format())
	}
	return x
}

// encodeFloat rounds an f32 or f64 to the bits of the narrow type t.
func encodeFloat(x val, t *ir.Type) val {
	if x.Type() == ir.F64 {
		x = roundToOdd(x)
	}
	switch t {
	case ir.BF16:
		return x.IsNaN().Select(x.Bits().Shr(16).Or(0x40), shiftToNearest(x.Bits(), 16))
	case ir.F16:
		return toF16(x)
	}
	return toSmall(x, t.Format())
}

// rebias is the difference between the exponent fields of equal f32 and f16 numbers.
const rebias = (127 - 15) << 23

func fromF16(bits val) val {
	top := atTop(bits, 16)
	magnitude := top.And(0x7FFF0000)
	normal := magnitude.Shr(3).Add(magnitude.Less(0x7C000000).Select(rebias, bits.Like(2*rebias)))
	denormal := magnitude.Signed(ir.F32).Mul(0x1p-40).Bits()
	return magnitude.Less(0x4000000).Select(denormal, normal).Or(top.And(0x80000000)).As(ir.F32)
}

// fromF16ByFloats has no shift and no select, but needs arithmetic that keeps NaN.
func fromF16ByFloats(bits val) val {
	var magnitude val
	if f := bitsOf(bits.Value, 0, 16); f.low == 16 && f.width == 16 {
		magnitude = bits.B.Of(f.word).And(0x7FFF0000).Signed(ir.F32).Mul(0.125).Cast(arith.FPToSI, ir.I32)
	} else {
		magnitude = bits.Mul(1 << 13).And(0x7FFF << 13)
	}
	// The greatest exponent becomes that of infinity, which the scaling keeps. A denormal comes out as (2^-14 + x) / 2.
	normal := magnitude.Or(2 * rebias).As(ir.F32).Mul(0x1p-112)
	value := normal.Binary(arith.MinNumF, normal.Add(normal).Sub(0x1p-14))
	return value.Bits().Or(atTop(bits, 16).And(0x80000000)).As(ir.F32)
}

// atTop moves the low bits of x to its top, and leaves anything below them. A field of a word gets there in one step.
// It multiplies, which other compilers make a shift, because SwiftShader's shifts are slow.
func atTop(x val, bits int) val {
	spare := int64(x.Type().Width() - bits)
	if field := x.DefinedBy(arith.ShRUI); field != nil {
		if low, ok := field.Arg(1).ConstantInt(); ok && low >= 0 && low <= spare {
			x, spare = x.B.Of(field.Arg(0)), spare-low
		}
	}
	if spare == 0 {
		return x
	}
	return x.Mul(uint64(1) << spare)
}

func toF16(x val) val {
	magnitude := x.Bits().And(0x7FFFFFFF)
	normal := shiftToNearest(magnitude.Sub(rebias), 13).Min(0x7C00)
	// Beside 0.5, the last place of an f32 is that of a denormal f16, so the addition does the rounding.
	denormal := x.Abs().Add(0.5).Bits().And(0x7FF)
	bits := magnitude.Less(rebias+1<<23).Select(denormal, normal)
	return magnitude.Greater(0x7F800000).Select(0x7E00, bits).Or(x.Bits().Shr(16).And(0x8000))
}

// shiftToNearest is x >> n, rounded to the nearest with ties to even.
func shiftToNearest(x val, n int) val {
	return x.Add(1<<(n-1) - 1).Add(x.Shr(n).And(1)).Shr(n)
}

// roundToOdd turns an f64 into an f32 that rounds to 16 bits, or fewer, as it would itself.
func roundToOdd(x val) val {
	nearest := x.Cast(arith.TruncF, ir.F32)
	back := nearest.Cast(arith.ExtF, ir.F64)
	toward := nearest.Bits().Sub(back.Abs().Greater(x.Abs()).Unsigned(ir.I32))
	return toward.Or(back.NotEq(x).Unsigned(ir.I32)).As(ir.F32)
}
