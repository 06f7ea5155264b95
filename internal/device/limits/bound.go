package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// upperBound returns an index, computed on the host, that e does not exceed in any invocation of l.
// It returns nil if it finds none.
func upperBound(l launch.Launch, e linear.Expr) *ir.Value {
	const steps, small = 200, 256
	b := bounder{l, l.Host().Builder, steps, ir.Mapping{}}
	bound, ok := b.upper(e)
	if !ok {
		return nil
	}
	if static := bound.Bounds().Hi; static <= small {
		bound = linear.Const(static)
	}
	return bound.Emit(b.host)
}

// bounder replaces the values of a kernel with their bounds, innermost first, so that what two
// ends of a loop have in common cancels.
type bounder struct {
	launch.Launch
	host  *ir.Builder
	steps int
	// copies holds what onHost has found, nil too.
	copies ir.Mapping
}

// onHost returns v as the host computes it, or nil if it depends on anything in the kernel.
func (b *bounder) onHost(v *ir.Value) *ir.Value {
	if !v.DefinedIn(b.Op) {
		return v
	}
	if copied, ok := b.copies[v]; ok {
		return copied
	}
	b.copies[v] = nil
	op := v.Op()
	if op == nil || !hostop.IsScalar(op) || hostop.MayFail(op) ||
		slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return b.onHost(arg) == nil }) {
		return nil
	}
	return b.host.Clone(op, b.copies).Result(v.Index())
}

// upper returns a bound of e in indices of the host.
func (b *bounder) upper(e linear.Expr) (bound linear.Expr, ok bool) {
	var term linear.Term
	for _, t := range e.Terms {
		if t.V.DefinedIn(b.Op) && (term.V == nil || linear.Depth(t.V) >= linear.Depth(term.V)) {
			term = t
		}
	}
	if term.V == nil {
		return b.asIndices(e), true
	}
	if b.steps--; b.steps < 0 {
		return e, false
	}
	rest := e.Sub(linear.Atom(term.V).Scale(term.K))
	limits, each := b.limits(term.V, term.K > 0)
	for _, limit := range limits {
		next, found := b.upper(rest.Add(limit.Scale(term.K)))
		switch {
		case !found && !each:
			return e, false
		case !found:
		case !ok:
			bound, ok = next, true
		case each && !next.IsConst() && bound.IsConst(): // a constant spares the choice at run time
		case each && next.IsConst() && !bound.IsConst():
			bound = next
		case each:
			bound = linear.Min(b.host, bound, next)
		default:
			bound = b.max(bound, next)
		}
	}
	return bound, ok
}

func (b *bounder) max(x, y linear.Expr) linear.Expr {
	return linear.Min(b.host, x.Scale(-1), y.Scale(-1)).Scale(-1)
}

func (b *bounder) asIndices(e linear.Expr) linear.Expr {
	terms := slices.Clone(e.Terms)
	for i, t := range terms {
		if t.V.Type() != ir.Index {
			terms[i].V = b.host.Value(arith.IndexCast, ir.Index, t.V)
		}
	}
	return linear.Expr{Terms: terms, C: e.C}
}

// signed returns the integer v as a sum. Arithmetic on narrow integers is left alone, as it often wraps.
func signed(v *ir.Value) linear.Expr {
	if v.Type().Width() < 32 {
		return linear.Atom(v)
	}
	return linear.Of(v)
}

// limits returns upper limits of v, or lower ones. If each is set, every one of them holds; if not, at least one.
func (b *bounder) limits(v *ir.Value, up bool) (limits []linear.Expr, each bool) {
	between := func(lo, hi linear.Expr) ([]linear.Expr, bool) {
		if up {
			lo = hi
		}
		return []linear.Expr{lo}, true
	}
	if exact := b.onHost(v); exact != nil {
		return []linear.Expr{linear.Atom(exact)}, true
	}
	zero, op := linear.Const(0), v.Op()
	if width := v.Type().Width(); width < 32 {
		return between(linear.Const(-1<<(width-1)), linear.Const(1<<(width-1)-1))
	}
	if op == nil {
		switch owner := v.Block().Parent(); {
		case owner == b.Op && v.Index() < b.NumArgs():
			return between(zero, linear.Of(b.Arg(v.Index())).Plus(-1))
		case owner.Is(scf.For) && v.Index() == 0 && owner.Attr("unsignedCmp") == nil:
			return between(signed(owner.Arg(0)), signed(owner.Arg(1)).Plus(-1))
		}
		return nil, false
	}
	switch op.Def {
	case arith.MinSI, arith.MaxSI:
		return linear.OfAll(op.Args()), up == op.Is(arith.MinSI)
	case arith.Select:
		return linear.OfAll(op.Args()[1:]), false
	case arith.IndexCast, arith.ExtSI:
		return []linear.Expr{signed(op.Arg(0))}, true
	case arith.IndexCastUI, arith.ExtUI:
		if width := op.Arg(0).Type().Width(); width < 32 {
			return between(zero, linear.Const(1<<width-1))
		}
	case arith.MulI:
		x, okX := b.magnitude(op.Arg(0))
		if y, okY := b.magnitude(op.Arg(1)); okX && okY {
			product := linear.Mul(b.host, x, y)
			return between(product.Scale(-1), product)
		}
	}
	if op.NumArgs() != 2 {
		return nil, false
	}
	n, constant := op.Arg(1).ConstantInt()
	inRange := mathlib.InRange(op) || constant && n > 0 && linear.Of(op.Arg(0)).Bounds().NonNegative()
	switch {
	case constant && n > 0 && (op.Is(arith.DivSI, arith.FloorDivSI, arith.CeilDivSI) || inRange && op.Is(arith.DivUI)):
		if x, ok := b.magnitude(op.Arg(0)); ok {
			quotient := linear.CeilDiv(b.host, x, linear.Const(n))
			if inRange {
				return between(zero, quotient)
			}
			return between(quotient.Scale(-1), quotient)
		}
	case inRange && op.Is(arith.DivSI, arith.DivUI, arith.FloorDivSI):
		return between(zero, linear.Of(op.Arg(0)))
	case constant && n > 0 && op.Is(arith.RemUI, arith.AndI, arith.MinUI), inRange && op.Is(arith.RemSI, arith.RemUI):
		return between(zero, linear.Of(op.Arg(1)))
	case constant && n > 0 && op.Is(arith.RemSI):
		return between(linear.Const(-n), linear.Const(n))
	}
	return nil, false
}

// magnitude returns a bound of the absolute value of v.
func (b *bounder) magnitude(v *ir.Value) (linear.Expr, bool) {
	above, okAbove := b.upper(linear.Of(v))
	below, okBelow := b.upper(linear.Of(v).Scale(-1))
	if !okAbove || !okBelow {
		return above, false
	}
	return b.max(above, below), true
}
