package spmd

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// basic is an operation that processors have for floats and for doubles.
type basic struct {
	single, double low.Op
	n              int64
}

var basics = map[alu.Name]basic{
	{Core: spec.OpFAdd}: {low.FAdd, low.DAdd, 0}, {Core: spec.OpFSub}: {low.FSub, low.DSub, 0},
	{Core: spec.OpFMul}: {low.FMul, low.DMul, 0}, {Core: spec.OpFDiv}: {low.FDiv, low.DDiv, 0},
	{GL: spec.GLFma}: {low.Fma, low.DFma, 0}, {GL: spec.GLSqrt}: {low.FSqrt, low.DSqrt, 0},
	{GL: spec.GLRound}: {low.FRound, low.DRound, low.ToEven}, {GL: spec.GLRoundEven}: {low.FRound, low.DRound, low.ToEven},
	{GL: spec.GLFloor}: {low.FRound, low.DRound, low.Down}, {GL: spec.GLCeil}: {low.FRound, low.DRound, low.Up},
	{GL: spec.GLTrunc}: {low.FRound, low.DRound, low.ToZero},
}

var floatTests = map[spec.Op]low.Outcomes{
	spec.OpFOrdEqual: low.Same, spec.OpFUnordEqual: low.Same | low.Unordered,
	spec.OpFOrdNotEqual: low.Less | low.Greater, spec.OpFUnordNotEqual: low.Less | low.Greater | low.Unordered,
	spec.OpFOrdLessThan: low.Less, spec.OpFUnordLessThan: low.Less | low.Unordered,
	spec.OpFOrdLessThanEqual: low.Less | low.Same, spec.OpFUnordLessThanEqual: low.Less | low.Same | low.Unordered,
	spec.OpFOrdGreaterThan: low.Greater, spec.OpFUnordGreaterThan: low.Greater | low.Unordered,
	spec.OpFOrdGreaterThanEqual: low.Greater | low.Same, spec.OpFUnordGreaterThanEqual: low.Greater | low.Same | low.Unordered,
	spec.OpIsNan: low.Unordered,
}

func (l *lowering) floating(op alu.Name, args []value) (value, bool) {
	width, x, y := op.From, args[0], args[min(1, len(args)-1)]
	op.From = 0
	if outcomes, ok := floatTests[op.Core]; ok {
		return l.narrow(l.floatTest(outcomes, width, x, y)), true
	}
	switch signBit := uint64(1) << max(width-1, 0); op {
	case alu.Name{Core: spec.OpFNegate}:
		return both(l.xor, x, l.wideConstant(signBit)), true
	case alu.Name{GL: spec.GLFAbs}:
		return both(l.and, x, l.wideConstant(signBit-1)), true
	case alu.Name{Core: spec.OpIsInf}:
		return l.narrow(l.wideCompare(low.Equal, both(l.and, x, l.wideConstant(signBit-1)), l.wideConstant(alu.Encode(math.Inf(1), width)))), true
	case alu.Name{GL: spec.GLFMin}, alu.Name{GL: spec.GLNMin}:
		return l.extreme(low.FMin, low.Less, width, x, y), true
	case alu.Name{GL: spec.GLFMax}, alu.Name{GL: spec.GLNMax}:
		return l.extreme(low.FMax, low.Greater, width, x, y), true
	}
	b, isBasic := basics[op]
	function := functions[op.GL]
	switch {
	case isBasic && width == 64:
		return l.onPairs(b.double, b.n, args...), true
	case width == 64 || !isBasic && function == nil:
		return value{}, false
	}
	singles := make([]word, len(args))
	for i, x := range args {
		singles[i] = l.toSingle(x, width)
	}
	// For halves, rounding twice changes nothing, except in a multiply-add.
	if width == 16 && op.GL == spec.GLFma {
		return l.fromSingle(l.fmaOfHalves(singles[0], singles[1], singles[2]), width), true
	}
	if isBasic {
		return l.fromSingle(l.applyN(b.single, low.Vector, b.n, singles...), width), true
	}
	return l.fromSingle(function(l, singles[0], singles[len(singles)-1]), width), true
}

func (l *lowering) floatTest(outcomes low.Outcomes, width int, x, y value) word {
	if width == 64 {
		return l.compare(low.NotEqual, l.onPairs(low.DCompare, outcomes, x, y)[0], l.constant(0))
	}
	return l.test(outcomes, l.toSingle(x, width), l.toSingle(y, width))
}

func (l *lowering) test(outcomes low.Outcomes, x, y word) word {
	return l.applyN(low.FCompare, low.Mask, outcomes, x, y)
}

// extreme returns the lesser or the greater. A NaN gives way to a number.
func (l *lowering) extreme(op low.Op, wins low.Outcomes, width int, x, y value) value {
	isNumber := func(x word) bool { n, ok := x.known(); return ok && n<<1 <= 0xff<<24 }
	switch {
	case width != 32:
		return l.chooseBoth(l.or(l.floatTest(wins, width, y, x), l.floatTest(low.Unordered, width, x, x)), y, x)
	case isNumber(x[0]):
		return l.narrow(l.apply(op, y[0], x[0]))
	case isNumber(y[0]) && y[0].max()<<1 != 0: // of two zeros, the first wins
		return l.narrow(l.apply(op, x[0], y[0]))
	}
	return l.narrow(l.choose(l.test(low.Unordered, x[0], x[0]), y[0], l.apply(op, y[0], x[0])))
}

func (l *lowering) toSingle(x value, width int) word {
	switch width {
	case 16:
		if again, ok := l.reload(x[0], 16, low.LoadHalf); ok {
			return again
		}
		return l.apply(low.FromHalf, x[0])
	case 64:
		return l.fromDouble(x)
	}
	return x[0]
}

func (l *lowering) fromSingle(x word, width int) value {
	switch width {
	case 16:
		return l.narrow(l.apply(low.ToHalf, x))
	case 64:
		return l.toDouble(x)
	}
	return l.narrow(x)
}

func (l *lowering) convert(op alu.Op, x value) (value, bool) {
	from, to := op.From, op.Width
	switch op.Core {
	case spec.OpUConvert:
		return l.truncated(x[0], min(to, 32)), from != 64 || to != 64
	case spec.OpSConvert:
		extended := l.signed(x[0], from)
		if to == 64 {
			return value{extended, l.sign(extended)}, from != 64
		}
		return l.truncated(extended, to), true
	case spec.OpFConvert:
		if from != 64 || to == 32 {
			return l.fromSingle(l.toSingle(x, from), to), true
		}
	case spec.OpConvertSToF, spec.OpConvertUToF:
		signed := op.Core == spec.OpConvertSToF
		switch {
		case from < 64 && signed:
			return l.fromInteger(l.signed(x[0], from), true, to), true
		case x[1].is(0):
			return l.fromInteger(x[0], false, to), true
		case signed && x[1] == l.sign(x[0]):
			return l.fromInteger(x[0], true, to), true
		}
		return l.fromWide(x, signed, to), true
	case spec.OpConvertFToS, spec.OpConvertFToU:
		if to < 64 {
			return l.truncated(l.toInteger(x, from, op.Core == spec.OpConvertFToS, to), to), true
		}
		return l.toWide(floats{l, from}.widened(x), op.Core == spec.OpConvertFToS), true
	}
	return value{}, false
}

// fromInteger rounds once: a word that a float cannot hold is beyond the halves.
func (l *lowering) fromInteger(x word, signed bool, width int) value {
	switch {
	case width == 64 && signed:
		const bias = 1 << 31
		return l.onPairs(low.DSub, 0, value{l.xor(x, l.constant(bias)), l.constant(twoTo52 >> 32)}, l.wideConstant(twoTo52|bias))
	case width == 64:
		return l.unsignedToDouble(x)
	case signed || x.natural():
		return l.fromSingle(l.apply(low.FromInt, x), width)
	}
	high, rest := l.apply(low.FromInt, l.shr(x, l.constant(16))), l.apply(low.FromInt, l.and(x, l.constant(0xffff)))
	return l.fromSingle(l.apply(low.Fma, high, l.float(1<<16), rest), width)
}

// toInteger saturates, and gives 0 for a NaN.
func (l *lowering) toInteger(x value, from int, signed bool, width int) word {
	least, most := 0.0, float64(alu.Mask(width))
	if signed {
		least, most = -float64(uint64(1)<<(width-1)), float64(alu.Mask(width-1))
	}
	if from == 16 {
		x, from = l.narrow(l.toSingle(x, from)), 32
	}
	against := func(outcomes low.Outcomes, bound float64) word {
		return l.floatTest(outcomes, from, x, l.wideConstant(alu.Encode(bound, from)))
	}
	var whole word
	if from == 64 {
		whole = l.wholeToWord(l.onPairs(low.DRound, low.ToZero, x))
	} else if whole = l.apply(low.ToInt, x[0]); !signed && width == 32 {
		whole = l.or(whole, l.and(l.sign(whole), l.apply(low.ToInt, l.apply(low.FSub, x[0], l.float(1<<31)))))
	}
	whole = l.choose(against(low.Greater|low.Same, most), l.constant(uint32(most)), whole)
	if !signed {
		return l.choose(against(low.Greater, 0), whole, l.constant(0))
	}
	if from == 64 || width < 32 {
		whole = l.choose(against(low.Less, least), l.constant(uint32(int32(least))), whole)
	}
	return l.choose(against(low.Unordered, 0), l.constant(0), whole)
}

// fromWide converts an integer of 64 bits.
func (l *lowering) fromWide(x value, signed bool, width int) value {
	doubles := floats{l, 64}
	if width < 64 {
		// Bits that a double may not hold are folded into the next, so that only one step rounds.
		const spare, small = 1<<11 - 1, 1 << 21
		size := x[1]
		if signed {
			size = l.xor(size, l.sign(size))
		}
		folded := l.and(l.or(x[0], l.add(l.and(x[0], l.constant(spare)), l.constant(spare))), l.constant(math.MaxUint32-spare))
		x[0] = l.choose(l.compare(low.ULess, size, l.constant(small)), x[0], folded)
	}
	sum := doubles.gl(spec.GLFma, l.fromInteger(x[1], signed, 64), doubles.number(1<<32), l.unsignedToDouble(x[0]))
	if width == 64 {
		return sum
	}
	return l.fromSingle(l.fromDouble(sum), width)
}

// wholeToWide converts a whole double that fits 64 bits, with or without a sign.
func (l *lowering) wholeToWide(x value) value {
	doubles := floats{l, 64}
	high := doubles.gl(spec.GLFloor, doubles.core(spec.OpFMul, x, doubles.number(0x1p-32)))
	return value{l.wholeToWord(doubles.gl(spec.GLFma, high, doubles.number(-1<<32), x)), l.wholeToWord(high)}
}

// toWide is toInteger from a double to 64 bits.
func (l *lowering) toWide(x value, signed bool) value {
	doubles, least, most := floats{l, 64}, int64(0), uint64(math.MaxUint64)
	if signed {
		least, most = math.MinInt64, math.MaxInt64
	}
	whole := l.wholeToWide(doubles.gl(spec.GLTrunc, x))
	whole = l.chooseBoth(doubles.holds(low.Greater|low.Same, x, float64(most)), l.wideConstant(most), whole)
	whole = l.chooseBoth(doubles.holds(low.Less, x, float64(least)), l.wideConstant(uint64(least)), whole)
	return l.chooseBoth(doubles.holds(low.Unordered, x, 0), l.wideConstant(0), whole)
}
