package linear

import (
	"math"
	"math/bits"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Bounds are the least and greatest value that an integer can have, read as signed.
type Bounds struct{ Lo, Hi int64 }

// anything is also what arithmetic on bounds gives when it overflows.
var anything = Bounds{math.MinInt64, math.MaxInt64}

// BoundsOfType returns the range of an integer type.
func BoundsOfType(t *ir.Type) Bounds {
	if !t.IsIntOrIndex() || t.Width() < 1 || t.Width() >= 64 {
		return anything
	}
	return Bounds{-1 << (t.Width() - 1), 1<<(t.Width()-1) - 1}
}

// Within reports whether every value is in [lo, hi].
func (r Bounds) Within(lo, hi int64) bool { return lo <= r.Lo && r.Hi <= hi }

// NonNegative reports whether no value is below zero.
func (r Bounds) NonNegative() bool { return r.Lo >= 0 }

// Fits32 reports whether the low 32 bits, read as signed, are the whole value.
func (r Bounds) Fits32() bool { return r.Within(math.MinInt32, math.MaxInt32) }

// Below returns the range of a position among n things.
func Below(n int64) Bounds { return Bounds{0, max(n, 1) - 1} }

func (r Bounds) union(s Bounds) Bounds { return Bounds{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// corners returns the range of f, which is monotonic in each operand and reports whether its result is exact.
func corners(x, y Bounds, f func(a, b int64) (int64, bool)) Bounds {
	r := Bounds{math.MaxInt64, math.MinInt64}
	for _, corner := range [...][2]int64{{x.Lo, y.Lo}, {x.Lo, y.Hi}, {x.Hi, y.Lo}, {x.Hi, y.Hi}} {
		n, exact := f(corner[0], corner[1])
		if !exact {
			return anything
		}
		r = r.union(Bounds{n, n})
	}
	return r
}

func (r Bounds) add(s Bounds) Bounds {
	return corners(r, s, func(a, b int64) (int64, bool) { return a + b, (a+b < a) == (b < 0) })
}

func (r Bounds) sub(s Bounds) Bounds {
	return corners(r, s, func(a, b int64) (int64, bool) { return a - b, (a-b > a) == (b < 0) })
}

func (r Bounds) mul(s Bounds) Bounds {
	return corners(r, s, func(a, b int64) (int64, bool) {
		high, low := bits.Mul64(uint64(a), uint64(b))
		return int64(low), int64(high)-(a>>63&b)-(b>>63&a) == int64(low)>>63
	})
}

// binaryBounds returns the range of an arith op of the given width, as if its result could not wrap.
func binaryBounds(def *ir.OpDef, width int, x, y Bounds) Bounds {
	switch def {
	case arith.AddI:
		return x.add(y)
	case arith.SubI:
		return x.sub(y)
	case arith.MulI:
		return x.mul(y)
	case arith.MinSI:
		return Bounds{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case arith.MaxSI:
		return Bounds{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	case arith.ShLI, arith.ShRSI, arith.ShRUI:
		if y.Within(0, int64(width)-1) {
			return shiftBounds(def, width, x, y)
		}
	case arith.AndI, arith.OrI, arith.XOrI, arith.MinUI, arith.MaxUI:
		return unsignedBounds(def, x, y)
	default:
		if y.NonNegative() {
			return divisionBounds(def, x, Bounds{max(y.Lo, 1), max(y.Hi, 1)})
		}
	}
	return anything
}

func shiftBounds(def *ir.OpDef, width int, x, count Bounds) Bounds {
	switch {
	case def == arith.ShLI:
		return corners(x, count, func(a, n int64) (int64, bool) { return a << n, a<<n>>n == a })
	case def == arith.ShRSI || x.NonNegative():
		return corners(x, count, func(a, n int64) (int64, bool) { return a >> n, true })
	case count.Lo > 0:
		return Bounds{0, int64(uint64(math.MaxUint64) >> (64 - width) >> count.Lo)}
	}
	return anything
}

func unsignedBounds(def *ir.OpDef, x, y Bounds) Bounds {
	if !x.NonNegative() {
		x, y = y, x
	}
	switch {
	case !x.NonNegative():
		return anything
	case !y.NonNegative() && (def == arith.AndI || def == arith.MinUI):
		return Bounds{0, x.Hi}
	case !y.NonNegative():
		return anything
	case def == arith.AndI:
		return Bounds{0, min(x.Hi, y.Hi)}
	case def == arith.MinUI:
		return Bounds{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case def == arith.MaxUI:
		return Bounds{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	}
	return Bounds{0, math.MaxInt64 >> (63 - bits.Len64(uint64(max(x.Hi, y.Hi))))}
}

// divisionBounds takes a positive divisor.
func divisionBounds(def *ir.OpDef, x, y Bounds) Bounds {
	switch {
	case def == arith.RemSI || def == arith.RemUI && x.NonNegative():
		return Bounds{max(min(x.Lo, 0), 1-y.Hi), min(max(x.Hi, 0), y.Hi-1)}
	case def == arith.RemUI:
		return Below(y.Hi)
	case def == arith.DivSI || def == arith.DivUI && x.NonNegative():
		return corners(x, y, func(a, b int64) (int64, bool) { return a / b, true })
	case def == arith.FloorDivSI:
		return corners(x, y, func(a, b int64) (int64, bool) { return a/b + min(max(a%b, -1), 0), true })
	case def == arith.CeilDivSI || def == arith.CeilDivUI && x.NonNegative():
		return corners(x, y, func(a, b int64) (int64, bool) { return a/b + max(min(a%b, 1), 0), true })
	}
	return anything
}

// LowBitsSuffice reports whether the low 32 bits of an elementwise op's result ignore the other bits of an operand.
// If the result is an integer wider than that and no index, all of it counts.
func LowBitsSuffice(op *ir.Op, operand int) bool {
	switch op.Def {
	case arith.AddI, arith.SubI, arith.MulI, arith.AndI, arith.OrI, arith.XOrI, arith.Select:
		return true
	case arith.ShLI:
		return operand == 0
	case arith.IndexCast, arith.IndexCastUI:
		return op.Result(0).Type() == ir.Index || op.Result(0).Type().Width() <= 32
	}
	return false
}
