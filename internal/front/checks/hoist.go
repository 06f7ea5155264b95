// Package checks makes cheap the checks of indices and divisors in functions that come from Go.
package checks

import (
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

func fromGo(module *ir.Op) []*ir.Op {
	return slices.DeleteFunc(slices.Collect(module.Body(0).Ops()), func(op *ir.Op) bool { return op.Attr(pass.GoAttr) == nil })
}

// Hoist removes the checks that are repeated, and moves out of each loop those that every trip makes.
// A call then fails just if it did before, though of several failures it may report another.
func Hoist(module *ir.Op) {
	for _, fn := range fromGo(module) {
		dropRepeats(fn, map[*ir.Value]bool{})
		for loop := range fn.WalkPost() {
			if !loop.Is(scf.For, scf.Parallel) || loop.Attr("unsignedCmp") != nil {
				continue
			}
			for op := range loop.Body(0).Ops() {
				if op.Is(cf.Assert) {
					hoistCheck(loop, op)
				}
			}
		}
		simplify.Clean(fn)
		dropRepeats(fn, map[*ir.Value]bool{})
	}
}

// dropRepeats removes the checks under op of what is known to hold.
func dropRepeats(op *ir.Op, holds map[*ir.Value]bool) {
	for i := range op.Regions() {
		if op.Body(i) == nil {
			continue
		}
		var noted []*ir.Value
		for inner := range op.Body(i).Ops() {
			switch {
			case !inner.Is(cf.Assert):
				dropRepeats(inner, holds)
			case holds[inner.Arg(0)]:
				inner.Erase()
			default:
				holds[inner.Arg(0)], noted = true, append(noted, inner.Arg(0))
			}
		}
		for _, cond := range noted {
			delete(holds, cond)
		}
	}
}

// hoistCheck replaces a check in the body of a loop with one before it, if a few trips tell for all:
//
//	for i := range n { check(i+1 < len(x)) }    =>    check(n <= 0 || 1 < len(x) && n < len(x))
func hoistCheck(loop, check *ir.Op) {
	counters := loop.Body(0).Args()[:1]
	if loop.Is(scf.Parallel) {
		counters = loop.Body(0).Args()
	}
	rank := len(counters)
	shapes := make([]shape, rank)
	for d, i := range counters {
		step, _ := loop.Arg(2*rank + d).ConstantInt()
		shapes[d] = shape{loop: loop, counter: i}
		if step != 1 || !shapes[d].isConvex(check.Arg(0)) {
			return
		}
	}
	b := ir.Before(loop)
	b.Loc = check.Loc
	holds, empty := arith.Int(b, ir.I1, 1), arith.Int(b, ir.I1, 0)
	corners := []ir.Mapping{{}}
	for d, i := range counters {
		lo, hi := loop.Arg(d), loop.Arg(rank+d)
		empty = arith.Binary(b, arith.OrI, empty, arith.Compare(b, arith.SLE, hi, lo))
		var more []ir.Mapping
		for _, at := range shapes[d].telling(b, lo, hi) {
			for _, corner := range corners {
				corner = maps.Clone(corner)
				corner[i], more = at, append(more, corner)
			}
		}
		corners = more
	}
	for _, corner := range corners {
		holds = arith.Binary(b, arith.AndI, holds, copyOut(b, loop, check.Arg(0), corner))
	}
	cf.NewAssert(b, arith.Binary(b, arith.OrI, empty, holds), check.StringAttr("msg"))
	check.Erase()
}

// copyOut computes v before a loop, for the given counters.
func copyOut(b *ir.Builder, loop *ir.Op, v *ir.Value, copies ir.Mapping) *ir.Value {
	if copies[v] == nil && v.DefinedIn(loop) {
		for _, arg := range v.Op().Args() {
			copyOut(b, loop, arg, copies)
		}
		b.Clone(v.Op(), copies)
	}
	return copies.Get(v)
}

// shape finds how values in a loop depend on one of its counters.
type shape struct {
	loop    *ir.Op
	counter *ir.Value
	visited int
	// varies is set once the counter was met, and steep once it may be multiplied by a large number.
	varies, steep bool
}

// The degree of a value is 0 if it does not depend on the counter, and 1 if it is a*counter + b. It is more if the value cannot be computed before the loop.
const (
	invariant = iota
	affine
	other
)

func (s *shape) degree(v *ir.Value) int {
	const mostVisits = 2048
	op := v.Op()
	switch s.visited++; {
	case v == s.counter && v.Type() == ir.Index:
		s.varies = true
		return affine
	case !v.DefinedIn(s.loop), op == nil && v != s.counter && s.loop.Is(scf.Parallel):
		return invariant
	case op == nil || s.visited > mostVisits || !simplify.Speculatable(op) || !v.Type().IsIntOrIndex():
		return other
	}
	highest, total := invariant, 0
	for _, arg := range op.Args() {
		d := s.degree(arg)
		highest, total = max(highest, d), total+d
	}
	switch {
	case highest == invariant, op.Is(arith.AddI, arith.SubI):
		return highest
	case op.Is(arith.MulI):
		factor, constant := op.Arg(1).ConstantInt()
		s.steep = s.steep || !constant || factor < -1<<8 || factor > 1<<8 || op.Arg(0) != s.counter
		return total
	}
	return other
}

// isConvex reports whether a condition holds on every trip if it does on those that [shape.telling] gives.
func (s *shape) isConvex(cond *ir.Value) bool {
	switch op := cond.Op(); {
	case s.degree(cond) == invariant:
		return true
	case !cond.DefinedIn(s.loop):
		return false
	case op.Is(arith.AndI):
		return s.isConvex(op.Arg(0)) && s.isConvex(op.Arg(1))
	case op.Is(arith.OrI):
		return s.degree(op.Arg(0)) == invariant && s.isConvex(op.Arg(1))
	case op.Is(arith.CmpI):
		p := arith.Predicate(op.IntAttr("predicate"))
		return slices.Contains([]arith.Predicate{arith.ULT, arith.ULE}, p) && s.degree(op.Arg(0)) == affine && s.degree(op.Arg(1)) == invariant && isLength(op.Arg(1))
	}
	return false
}

// isLength reports whether v is far too small for an index that wraps to pass for one below it.
func isLength(v *ir.Value) bool { return linear.Atom(v).Bounds().Within(0, linear.MaxSize) }

// telling returns the first and the last trip, between which an affine index cannot leave a range unless it wraps.
// So the last is no further than any range is long, and where the index may be steep the second trip shows that.
func (s *shape) telling(b *ir.Builder, lo, hi *ir.Value) []*ir.Value {
	if !s.varies {
		return []*ir.Value{lo}
	}
	last := arith.Binary(b, arith.SubI, hi, arith.Idx(b, 1))
	atMost := func(trip int64) *ir.Value {
		further := arith.Binary(b, arith.MinUI, arith.Binary(b, arith.SubI, last, lo), arith.Idx(b, trip))
		return arith.Binary(b, arith.AddI, lo, further)
	}
	trips := []*ir.Value{lo, last}
	if linear.Glance().Span(lo, hi) > linear.MaxSize {
		trips[1] = atMost(linear.MaxSize + 1)
	}
	if s.steep {
		trips = append(trips, atMost(1))
	}
	return trips
}
