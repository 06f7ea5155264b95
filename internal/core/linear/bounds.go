package linear

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Bounds are the least and greatest value that an index can have.
type Bounds struct{ Lo, Hi int64 }

var anything = Bounds{math.MinInt64, math.MaxInt64}

// Within reports whether every value is in [lo, hi].
func (r Bounds) Within(lo, hi int64) bool { return lo <= r.Lo && r.Hi <= hi }

// NonNegative reports whether no value is below zero.
func (r Bounds) NonNegative() bool { return r.Lo >= 0 }

// span returns the bounds of the corners, or anything if arithmetic may have wrapped or been rounded.
func span(corners ...float64) Bounds {
	lo, hi := corners[0], corners[0]
	for _, c := range corners {
		lo, hi = min(lo, c), max(hi, c)
	}
	if lo < -(1<<52) || hi > 1<<52 {
		return anything
	}
	return Bounds{int64(lo), int64(hi)}
}

func (r Bounds) add(s Bounds) Bounds {
	return span(float64(r.Lo)+float64(s.Lo), float64(r.Hi)+float64(s.Hi))
}

func (r Bounds) mul(s Bounds) Bounds {
	a, b, c, d := float64(r.Lo), float64(r.Hi), float64(s.Lo), float64(s.Hi)
	return span(a*c, a*d, b*c, b*d)
}

// Bounds returns what the definitions of e's values say about its range.
func (e Expr) Bounds() Bounds {
	r := Bounds{e.C, e.C}
	for _, t := range e.Terms {
		left := fuel
		r = r.add(boundsOf(t.V, &left).mul(Bounds{t.K, t.K}))
	}
	return r
}

func boundsOf(v *ir.Value, left *int) Bounds {
	if c, ok := v.ConstantInt(); ok {
		return Bounds{c, c}
	}
	op := v.Op()
	if *left--; *left < 0 || v.Type() != ir.Index {
		return anything
	}
	if op == nil {
		return inductionBounds(v, left)
	}
	switch op.Name() {
	case "memref.dim", "tensor.dim", "linalg.index", "gpu.subgroup_id":
		return Bounds{0, math.MaxInt32}
	case "arith.select":
		x, y := boundsOf(op.Arg(1), left), boundsOf(op.Arg(2), left)
		return Bounds{min(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	}
	if op.NumArgs() != 2 || op.Def.Dialect() != "arith" {
		return anything
	}
	return BinaryBounds(op.Def, boundsOf(op.Arg(0), left), boundsOf(op.Arg(1), left))
}

// BinaryBounds returns the bounds of the result of an arith op, given those of its two operands.
func BinaryBounds(def *ir.OpDef, x, y Bounds) Bounds {
	switch def {
	case arith.AddI:
		return x.add(y)
	case arith.SubI:
		return x.add(y.mul(Bounds{-1, -1}))
	case arith.MulI:
		return x.mul(y)
	case arith.MinSI:
		return Bounds{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case arith.MaxSI:
		return Bounds{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	}
	if !x.NonNegative() || !y.NonNegative() {
		return anything
	}
	switch def {
	case arith.DivUI, arith.DivSI, arith.FloorDivSI:
		return Bounds{x.Lo / max(y.Hi, 1), x.Hi / max(y.Lo, 1)}
	case arith.RemUI, arith.RemSI:
		return Bounds{0, min(x.Hi, max(y.Hi-1, 0))}
	case arith.MinUI:
		return Bounds{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case arith.AndI:
		return Bounds{0, min(x.Hi, y.Hi)}
	case arith.XOrI, arith.OrI:
		ones := int64(0)
		for ones < max(x.Hi, y.Hi) {
			ones = ones<<1 | 1
		}
		return Bounds{0, ones}
	}
	return anything
}

func inductionBounds(v *ir.Value, left *int) Bounds {
	var lo, hi *ir.Value
	switch loop := v.Block().Parent(); {
	case loop.Is(scf.For) && v.Index() == 0 && loop.Attr("unsignedCmp") == nil:
		lo, hi = loop.Arg(0), loop.Arg(1)
	case loop.Is(scf.Parallel):
		lo, hi = loop.Arg(v.Index()), loop.Arg(len(v.Block().Args())+v.Index())
	default:
		return anything
	}
	from := boundsOf(lo, left).Lo
	return Bounds{from, max(from, max(boundsOf(hi, left).Hi, math.MinInt64+1)-1)}
}
