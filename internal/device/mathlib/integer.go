package mathlib

import (
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// remainder avoids OpSRem, which Vulkan leaves undefined for negative operands.
func remainder(x, y val) val { return x.Sub(x.Div(y).Mul(y)) }

func floorDivide(x, y val) val {
	q := x.Div(y)
	inexact := q.Mul(y).NotEq(x)
	return inexact.And(x.Xor(y).Less(0)).Select(q.Sub(1), q)
}

func ceilDivide(x, y val) val {
	q := x.Div(y)
	inexact := q.Mul(y).NotEq(x)
	return inexact.And(x.Xor(y).AtLeast(0)).Select(q.Add(1), q)
}

func ceilDivideUnsigned(x, y val) val {
	return x.Eq(0).Select(0, x.Sub(1).Binary(arith.DivUI, y).Add(1))
}

func addWithCarry(x, y val) (sum, carry val) {
	sum = x.Add(y)
	return sum, sum.Below(x)
}

func multiplyUnsigned64(x, y val) (low, high val) {
	const mask = 1<<32 - 1
	x0, x1, y0, y1 := x.And(mask), x.Shr(32), y.And(mask), y.Shr(32)
	first := x1.Mul(y0).Add(x0.Mul(y0).Shr(32))
	second := x0.Mul(y1).Add(first.And(mask))
	return x.Mul(y), x1.Mul(y1).Add(first.Shr(32)).Add(second.Shr(32))
}

func multiplySigned64(x, y val) (low, high val) {
	low, high = multiplyUnsigned64(x, y)
	return low, high.Sub(x.Sar(63).And(y)).Sub(y.Sar(63).And(x))
}

// zeros64 counts zeros in the first half, and goes on into the second if the first has nothing else.
func zeros64(count *ir.OpDef, first, second val) val {
	return first.Eq(0).Select(second.Unary(count).Add(32), first.Unary(count))
}

// LeadingZeros counts the leading zeros of an i32 or i64, as an i32.
func LeadingZeros(x formula.Val) formula.Val {
	if x.Type() == ir.I32 {
		return x.Unary(math.CountLeadingZeros)
	}
	low, high := x.Halves()
	return zeros64(math.CountLeadingZeros, high, low)
}

func leadingZeros64(x val) val { return LeadingZeros(x).Unsigned(ir.I64) }

func trailingZeros64(x val) val {
	low, high := x.Halves()
	return zeros64(math.CountTrailingZeros, low, high).Unsigned(ir.I64)
}

func countOnes64(x val) val {
	low, high := x.Halves()
	return low.Unary(math.CtPop).Add(high.Unary(math.CtPop)).Unsigned(ir.I64)
}

// bySquaring returns x to the power n, which is not negative.
func bySquaring(x val, n int64) val {
	switch {
	case n == 0:
		return x.Like(1)
	case n == 1:
		return x
	case n%2 == 0:
		return bySquaring(x.Mul(x), n/2)
	}
	return bySquaring(x.Mul(x), n/2).Mul(x)
}

func integerPower(x, n val) val {
	var power val
	if known, ok := n.ConstantInt(); ok {
		power = bySquaring(x, max(known, 0))
	} else {
		power = repeatWhilePositive([]val{n, x, x.Like(1)}, func(state []val) []val {
			n, x, product := state[0], state[1], state[2]
			return []val{n.Shr(1), x.Mul(x), n.And(1).Eq(0).Select(product, product.Mul(x))}
		})[2]
	}
	// Of the negative powers, only those of 1 and -1 do not round to zero.
	inverse := x.Abs().Eq(1).Select(n.And(1).Eq(0).Select(1, x), 0)
	return n.Less(0).Select(inverse, power)
}

// repeatWhilePositive applies step to state for as long as its first value is positive.
func repeatWhilePositive(state []val, step func(state []val) []val) []val {
	b := state[0].B
	test := func(inner *ir.Builder, args []*ir.Value) (more *ir.Value, forwarded []*ir.Value) {
		b.Inside(inner, func() { more = b.Of(args[0]).Greater(0).Value })
		return more, args
	}
	body := func(inner *ir.Builder, args []*ir.Value) (next []*ir.Value) {
		b.Inside(inner, func() { next = formula.Values(step(b.OfAll(args))...) })
		return next
	}
	return b.OfAll(scf.NewWhile(b.Builder, formula.Values(state...), test, body).Results())
}
