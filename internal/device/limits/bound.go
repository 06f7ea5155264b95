package limits

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

const (
	// smallBound is a constant bound that is not worth improving at run time, and usefulBound one that is better than none.
	smallBound, usefulBound = 256, 1 << 24
	// maxSteps bounds the work on one question.
	maxSteps = 400
	// roomy bounds the values whose sums the host can form without overflow.
	roomy = 1 << 62
)

// greatestSpan returns an index, computed on the host, that hi - lo does not exceed in any invocation of l.
// It returns nil if it finds none.
func greatestSpan(l launch.Launch, lo, hi *ir.Value) *ir.Value {
	b := &bounder{Launch: l, host: l.Host().Builder, steps: maxSteps, copies: ir.Mapping{}, exact: map[*ir.Op]bool{}}
	b.checked.Given = b.checkParameter
	static := b.proved.Span(lo, hi)
	if static <= smallBound {
		return arith.Idx(b.host, static)
	}
	bound, ok := b.upper(b.sum(hi).Sub(b.sum(lo)))
	switch {
	case !ok && static > usefulBound:
		return nil
	case !ok || bound.IsConst() && bound.C >= static:
		return arith.Idx(b.host, static)
	}
	if most := bound.Bounds().Hi; most <= smallBound {
		bound = linear.Const(most)
	}
	result := bound.Emit(b.host)
	for _, holds := range b.checks {
		result = arith.Choose(b.host, holds, result, arith.Idx(b.host, static))
	}
	return result
}

// bounder says a range in terms of launch parameters, where the range analysis has only constants. It replaces the
// values of a kernel with their limits, innermost first, so that what two ends of a loop have in common cancels.
// That is arithmetic on unbounded integers, so the host checks whatever is not proved to be free of overflow.
type bounder struct {
	launch.Launch
	host  *ir.Builder
	steps int
	// copies holds what onHost has found, nil too.
	copies ir.Mapping
	// proved has the facts that always hold, and checked those that hold if all of checks do.
	proved, checked linear.Ranges
	checks          []*ir.Value
	exact           map[*ir.Op]bool
}

// checkParameter gives each value of the host a range of at most 32 bits.
func (b *bounder) checkParameter(v *ir.Value) (linear.Bounds, bool) {
	if v.DefinedIn(b.Op) {
		return linear.Bounds{}, false
	}
	r := b.proved.Of(v)
	if r.Lo < math.MinInt32 {
		b.check(arith.SGE, arith.AsIndex(b.host, v), math.MinInt32)
	}
	if r.Hi > math.MaxInt32 {
		b.check(arith.SLE, arith.AsIndex(b.host, v), math.MaxInt32)
	}
	clamp := func(n int64) int64 { return min(max(n, math.MinInt32), math.MaxInt32) }
	return linear.Bounds{Lo: clamp(r.Lo), Hi: clamp(r.Hi)}, true
}

func (b *bounder) check(p arith.Predicate, v *ir.Value, n int64) {
	b.checks = append(b.checks, arith.Compare(b.host, p, v, arith.Idx(b.host, n)))
}

// sum returns v as a sum of unbounded integers.
func (b *bounder) sum(v *ir.Value) linear.Expr { return linear.Through(v, b.isExact) }

func (b *bounder) sums(values []*ir.Value) []linear.Expr {
	exprs := make([]linear.Expr, len(values))
	for i, v := range values {
		exprs[i] = b.sum(v)
	}
	return exprs
}

// isExact reports whether a sum, a product or a cast is proved or checked not to wrap.
func (b *bounder) isExact(op *ir.Op) bool {
	exact, seen := b.exact[op]
	if !seen {
		under := func(r *linear.Ranges) bool {
			return r.Exact(op) && (op.NumArgs() == 1 || r.Of(op.Result(0)).Within(-roomy, roomy))
		}
		v := op.Result(0)
		exact = under(&b.proved) || v.DefinedIn(b.Op) && (under(&b.checked) || v.Type() == ir.I32 && b.checkWord(op))
		b.exact[op] = exact
	}
	return exact
}

// checkWord has the host check that the result of op fits in its 32 bits, if it can.
func (b *bounder) checkWord(op *ir.Op) bool {
	if b.steps--; b.steps < 0 || op.Is(arith.IndexCastUI, arith.ExtUI) {
		return false
	}
	args := b.sums(op.Args())
	ideal, ok := args[0], true
	switch op.Def {
	case arith.AddI:
		ideal = ideal.Add(args[1])
	case arith.SubI:
		ideal = ideal.Sub(args[1])
	case arith.MulI:
		ideal, ok = b.product(args[0], args[1])
	}
	if ok {
		ideal, ok = b.magnitude(ideal)
	}
	if !ok || ideal.IsConst() {
		return ok && ideal.C <= math.MaxInt32
	}
	b.check(arith.SLE, ideal.Emit(b.host), math.MaxInt32)
	return true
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
		fits := b.proved.OfSum(e).Within(-roomy, roomy) || b.checked.OfSum(e).Within(-roomy, roomy)
		return b.asIndices(e), fits
	}
	if b.steps--; b.steps < 0 {
		return e, false
	}
	rest := e.Sub(linear.Atom(term.V).Scale(term.K))
	limits, each := b.limits(term.V, term.K > 0)
	for _, limit := range limits {
		if !scales(limit, term.K) {
			return e, false
		}
		next, found := b.upper(rest.Add(limit.Scale(term.K)))
		switch {
		case !found && !each:
			return e, false
		case !found:
		case !ok:
			bound, ok = next, true
		case each && !next.IsConst() && bound.IsConst() && bound.C <= usefulBound: // a constant spares the choice at run time
		case each && next.IsConst() && !bound.IsConst() && next.C <= usefulBound:
			bound = next
		case each:
			bound = linear.Min(b.host, bound, next)
		default:
			bound = b.max(bound, next)
		}
	}
	return bound, ok
}

// scales reports whether the numbers in e stay far from overflow when multiplied by k.
func scales(e linear.Expr, k int64) bool {
	large := func(n int64) bool { return math.Abs(float64(n)*float64(k)) > roomy/maxSteps }
	return !large(e.C) && !slices.ContainsFunc(e.Terms, func(t linear.Term) bool { return large(t.K) })
}

func (b *bounder) max(x, y linear.Expr) linear.Expr {
	return linear.Min(b.host, x.Scale(-1), y.Scale(-1)).Scale(-1)
}

func (b *bounder) asIndices(e linear.Expr) linear.Expr {
	terms := slices.Clone(e.Terms)
	for i, t := range terms {
		terms[i].V = arith.AsIndex(b.host, t.V)
	}
	return linear.Expr{Terms: terms, C: e.C}
}

// limits returns upper limits of v, or lower ones. If each is set, every one of them holds; if not, at least one.
func (b *bounder) limits(v *ir.Value, up bool) (limits []linear.Expr, each bool) {
	if exact := b.onHost(v); exact != nil {
		return []linear.Expr{linear.Atom(exact)}, true
	}
	switch op := v.Op(); {
	case op.Is(arith.MinSI, arith.MaxSI) && v.Type().Width() >= 32:
		return b.sums(op.Args()), up == op.Is(arith.MinSI)
	case op.Is(arith.Select):
		return b.sums(op.Args()[1:]), false
	}
	lo, hi, ok := b.between(v)
	r := b.proved.Of(v)
	limit, constant := lo, r.Lo
	if up {
		limit, constant = hi, r.Hi
	}
	if ok {
		return []linear.Expr{limit}, true
	}
	if -usefulBound <= constant && constant <= usefulBound {
		return []linear.Expr{linear.Const(constant)}, true
	}
	return nil, false
}

// between returns limits of v in terms of earlier values.
func (b *bounder) between(v *ir.Value) (lo, hi linear.Expr, ok bool) {
	op := v.Op()
	if op == nil {
		switch owner := v.Block().Parent(); {
		case owner == b.Op && v.Index() < b.NumArgs():
			return lo, b.sum(b.Arg(v.Index())).Plus(-1), true
		case owner.Is(scf.For) && v.Index() == 0 && owner.Attr("unsignedCmp") == nil && v.Type().Width() >= 32:
			return b.sum(owner.Arg(0)), b.sum(owner.Arg(1)).Plus(-1), true
		}
		return lo, hi, false
	}
	if op.NumArgs() != 2 || v.Type().Width() < 32 {
		return lo, hi, false
	}
	x, y := op.Arg(0), op.Arg(1)
	n, _ := y.ConstantInt()
	inRange := mathlib.InRange(op) || b.proved.Of(x).NonNegative() && b.proved.Of(y).NonNegative()
	switch {
	case op.Is(arith.MulI) && b.isExact(op):
		hi, ok = b.product(b.sum(x), b.sum(y))
		return hi.Scale(-1), hi, ok
	case n > 0 && n < roomy && (op.Is(arith.DivSI, arith.FloorDivSI, arith.CeilDivSI) || inRange && op.Is(arith.DivUI, arith.CeilDivUI)):
		if hi, ok = b.magnitude(b.sum(x)); ok {
			if hi = linear.CeilDiv(b.host, hi, linear.Const(n)); !inRange {
				lo = hi.Scale(-1)
			}
		}
		return lo, hi, ok
	case inRange && op.Is(arith.DivSI, arith.DivUI, arith.FloorDivSI, arith.CeilDivSI, arith.CeilDivUI):
		return lo, b.sum(x), true
	case inRange && op.Is(arith.RemSI, arith.RemUI):
		return lo, b.sum(y), true
	}
	return lo, hi, false
}

// product returns a bound of the absolute value of x * y.
func (b *bounder) product(x, y linear.Expr) (linear.Expr, bool) {
	factors := [2]linear.Expr{x, y}
	for i, e := range factors {
		most, ok := b.magnitude(e)
		if !ok {
			return e, false
		}
		factors[i] = linear.Atom(most.Emit(b.host))
		if !b.checked.OfSum(factors[i]).Fits32() {
			return e, false
		}
	}
	return linear.Mul(b.host, factors[0], factors[1]), true
}

// magnitude returns a bound of the absolute value of e.
func (b *bounder) magnitude(e linear.Expr) (linear.Expr, bool) {
	above, okAbove := b.upper(e)
	below, okBelow := b.upper(e.Scale(-1))
	if !okAbove || !okBelow {
		return above, false
	}
	return b.max(above, below), true
}
