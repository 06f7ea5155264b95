package launch

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Math builds index arithmetic and folds it on the way, so that static sizes stay constants.
type Math struct{ *ir.Builder }

// Const returns n as an index.
func (m Math) Const(n int64) *ir.Value { return arith.Idx(m.Builder, n) }

// Is reports whether v is the constant n.
func Is(v *ir.Value, n int64) bool {
	c, ok := v.ConstantInt()
	return ok && c == n
}

func (m Math) binary(def *ir.OpDef, x, y *ir.Value, fold func(a, b int64) int64) *ir.Value {
	a, knownX := x.ConstantInt()
	b, knownY := y.ConstantInt()
	if knownX && knownY {
		return m.Const(fold(a, b))
	}
	return arith.Binary(m.Builder, def, x, y)
}

// Add returns x + y.
func (m Math) Add(x, y *ir.Value) *ir.Value {
	switch {
	case Is(x, 0):
		return y
	case Is(y, 0):
		return x
	}
	return m.binary(arith.AddI, x, y, func(a, b int64) int64 { return a + b })
}

// Sub returns x - y.
func (m Math) Sub(x, y *ir.Value) *ir.Value {
	if Is(y, 0) {
		return x
	}
	return m.binary(arith.SubI, x, y, func(a, b int64) int64 { return a - b })
}

// Mul returns the product of the factors.
func (m Math) Mul(factors ...*ir.Value) *ir.Value {
	if len(factors) == 0 {
		return m.Const(1)
	}
	x := factors[0]
	for _, y := range factors[1:] {
		switch {
		case Is(x, 1) || Is(y, 0):
			x = y
		case !Is(y, 1) && !Is(x, 0):
			x = m.binary(arith.MulI, x, y, func(a, b int64) int64 { return a * b })
		}
	}
	return x
}

// Min returns the signed minimum.
func (m Math) Min(x, y *ir.Value) *ir.Value {
	return m.binary(arith.MinSI, x, y, func(a, b int64) int64 { return min(a, b) })
}

// Max returns the signed maximum.
func (m Math) Max(x, y *ir.Value) *ir.Value {
	return m.binary(arith.MaxSI, x, y, func(a, b int64) int64 { return max(a, b) })
}

// Div returns x / y, where x is not negative and y is positive.
func (m Math) Div(x, y *ir.Value) *ir.Value {
	if Is(y, 1) {
		return x
	}
	if n, ok := y.ConstantInt(); ok && n <= 0 {
		return m.Const(0) // only in a loop or a grid that is empty
	}
	q := m.binary(arith.DivUI, x, y, func(a, b int64) int64 { return a / b })
	if op := q.DefinedBy(arith.DivUI); op != nil {
		op.SetAttr("spvgen.in_range", ir.UnitAttr{})
	}
	return q
}

// CeilDiv is Div, rounded up.
func (m Math) CeilDiv(x, y *ir.Value) *ir.Value {
	return m.Div(m.Add(x, m.Sub(y, m.Const(1))), y)
}

// Trips returns the number of iterations of a loop.
func (m Math) Trips(lo, hi, step *ir.Value) *ir.Value { return linear.Trips(m.Builder, lo, hi, step) }

// Delinearize returns the coordinates of position id in a row-major box.
func (m Math) Delinearize(id *ir.Value, sizes []*ir.Value) []*ir.Value {
	at := make([]*ir.Value, len(sizes))
	first := 0
	for first < len(sizes) && Is(sizes[first], 1) {
		at[first] = m.Const(0)
		first++
	}
	for d := len(sizes) - 1; d >= first; d-- {
		switch {
		case d == first:
			at[d] = id
		case Is(sizes[d], 1):
			at[d] = m.Const(0)
		default:
			rest := m.Div(id, sizes[d])
			at[d], id = m.Sub(id, m.Mul(rest, sizes[d])), rest
		}
	}
	return at
}

// Linear returns the position of ids in a box of the given sizes, x being the fastest.
func (m Math) Linear(ids, sizes []*ir.Value) *ir.Value {
	id := m.Const(0)
	for axis, size := range slices.Backward(sizes) {
		if !Is(size, 1) {
			id = m.Add(m.Mul(id, size), ids[axis])
		}
	}
	return id
}
