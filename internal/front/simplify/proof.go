package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// provedAssert removes an assertion that follows from the bounds of the loops around it, as that on the tile
// [%i, %i + min(32, %n - %i)) of %n elements does.
func provedAssert(_ *ir.Builder, op *ir.Op) bool {
	p := prover{steps: proofSteps, at: op}
	if !p.holds(op.Arg(0)) {
		return false
	}
	op.Erase()
	return true
}

// AtMost reports whether x <= y follows from the definitions of their values, and the bounds of the loops that those count.
func AtMost(x, y linear.Expr) bool { return (&prover{steps: proofSteps}).atMost(x, y) }

const proofSteps = 256

// prover gives up after some steps.
type prover struct {
	steps int
	// at, if set, is the op for which the proof must hold.
	at *ir.Op
}

// guard returns y if a branch around the op is taken only where v is below y, as where a thread has a trip of a loop.
func (p *prover) guard(v *ir.Value) (y linear.Expr, ok bool) {
	for op := p.at; op != nil && op.Parent() != nil; op = op.Parent() {
		branch := op.Parent()
		if !branch.Is(scf.If) || op.Block() != branch.Body(0) {
			continue
		}
		test := branch.Arg(0).DefinedBy(arith.CmpI)
		if test != nil && arith.Predicate(test.IntAttr("predicate")) == arith.ULT && test.Arg(0) == v && linear.Atom(test.Arg(1)).Bounds().NonNegative() {
			return linear.Of(test.Arg(1)), true
		}
	}
	return y, false
}

func (p *prover) holds(cond *ir.Value) bool {
	op := cond.Op()
	if n, ok := cond.ConstantInt(); ok {
		return n != 0
	}
	switch p.steps--; {
	case p.steps < 0:
		return false
	case op.Is(arith.AndI):
		return p.holds(op.Arg(0)) && p.holds(op.Arg(1))
	case op.Is(arith.OrI):
		return p.holds(op.Arg(0)) || p.holds(op.Arg(1))
	case !op.Is(arith.CmpI) || op.Arg(0).Type() != ir.Index:
		return false
	}
	x, y := linear.Of(op.Arg(0)), linear.Of(op.Arg(1))
	switch arith.Predicate(op.IntAttr("predicate")) {
	case arith.EQ:
		return x.Equal(y)
	case arith.ULT:
		return p.atMost(linear.Const(0), x) && p.atMost(x.Plus(1), y)
	case arith.ULE:
		return p.atMost(linear.Const(0), x) && p.atMost(x, y)
	}
	return false
}

// IsExact reports whether e is so small that the sums made of it cannot wrap.
func IsExact(e linear.Expr) bool { return e.Bounds().Within(-1<<48, 1<<48) }

// atMost reports whether x <= y. It replaces one value after another by what bounds it, the innermost first.
func (p *prover) atMost(x, y linear.Expr) bool {
	if p.steps--; p.steps < 0 || !IsExact(x) || !IsExact(y) {
		return false
	}
	gap := x.Sub(y)
	if gap.Bounds().Hi <= 0 {
		return true
	}
	terms := slices.Clone(gap.Terms)
	slices.SortStableFunc(terms, func(s, t linear.Term) int { return linear.Depth(t.V) - linear.Depth(s.V) })
	return slices.ContainsFunc(terms, func(t linear.Term) bool {
		with := func(bound linear.Expr) bool {
			return IsExact(bound) && p.atMost(gap.With(map[*ir.Value]linear.Expr{t.V: bound}), linear.Const(0))
		}
		if limit, ok := p.guard(t.V); ok && t.K > 0 && with(limit.Plus(-1)) {
			return true
		}
		op := t.V.Op()
		switch {
		case op.Is(arith.MinSI) && t.K > 0, op.Is(arith.MaxSI) && t.K < 0:
			return with(linear.Of(op.Arg(0))) || with(linear.Of(op.Arg(1)))
		case op.Is(arith.MinSI, arith.MaxSI):
			return with(linear.Of(op.Arg(0))) && with(linear.Of(op.Arg(1)))
		case op.Is(arith.CeilDivSI) && t.K > 0:
			// n times the number of tiles of n is less than n past their end.
			n, _ := op.Arg(1).ConstantInt()
			if n < 1 || n > linear.MaxSize || t.K%n != 0 || !IsExact(linear.Of(op.Arg(0))) {
				return false
			}
			return p.atMost(gap.Sub(linear.Atom(t.V).Scale(t.K)).Add(linear.Of(op.Arg(0)).Plus(n-1).Scale(t.K/n)), linear.Const(0))
		}
		first, last, ok := counts(t.V)
		return ok && (t.K > 0 && with(last) || t.K < 0 && with(first))
	})
}

// counts returns the first value of an induction variable, and one that its last does not exceed.
func counts(v *ir.Value) (first, last linear.Expr, ok bool) {
	var lo, hi, step linear.Expr
	switch loop, i := v.Block().Parent(), v.Index(); {
	case v.Op() != nil:
		return first, last, false
	case loop.Is(scf.For) && i == 0 && loop.Attr("unsignedCmp") == nil:
		lo, hi, step = linear.Of(loop.Arg(0)), linear.Of(loop.Arg(1)), linear.Of(loop.Arg(2))
	case loop.Is(scf.Parallel):
		rank := len(v.Block().Args())
		lo, hi, step = linear.Of(loop.Arg(i)), linear.Of(loop.Arg(rank+i)), linear.Of(loop.Arg(2*rank+i))
	case loop.Is(scf.Forall):
		l, h, s := scf.ForallBounds(loop)
		lo, hi, step = linear.OfMixed(l[i]), linear.OfMixed(h[i]), linear.OfMixed(s[i])
		if h[i].Value != nil {
			hi = linear.Of(h[i].Value)
		}
	default:
		return first, last, false
	}
	if length := hi.Sub(lo); length.IsConst() && length.C > 0 && step.IsConst() && step.C > 0 {
		return lo, lo.Plus((length.C - 1) / step.C * step.C), true
	}
	return lo, hi.Plus(-1), true
}
