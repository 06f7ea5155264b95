package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// linearLoad returns the access of a load in the body, if its address is linear wherever its value is used. Padding is so:
//
//	select(i >= 1, load x[max(i - 1, 0)], zero)    reads x[i - 1], or anything at all where i is 0
func (s *Stage) linearLoad(load *ir.Op, views *view.Cache) *Access {
	source := load.Arg(0)
	if load.Block() != s.Body() || source.DefinedIn(s.Op) || view.Root(source).Type().NumElements() <= 0 {
		return nil
	}
	var given []*ir.Op
	if use := load.Result(0).OnlyUse(); use != nil && use.Op.Is(arith.Select) && use.Index == 1 {
		given = comparisons(use.Op.Arg(0), 0)
	}
	v := views.Of(source)
	a := &Access{Root: v.Root, Element: load.Result(0), Offset: v.Offset, Strides: make([]linear.Expr, len(s.Iterators)),
		Read: true, InBounds: true, Strays: true}
	clamped := false
	for d, index := range load.Args()[1:] {
		bare := unclamped(index, given)
		at := linear.Of(bare)
		clamped = clamped || bare != index
		a.Offset = a.Offset.Add(v.Strides[d].Scale(at.C))
		for _, t := range at.Terms {
			if t.V.DefinedBy(linalg.Index) == nil || t.V.Block() != s.Body() {
				return nil
			}
			loop := t.V.Op().IntAttr("dim")
			a.Strides[loop] = a.Strides[loop].Add(v.Strides[d].Scale(t.K))
		}
	}
	// A load that may be a fault of the program stays as it is written, for the sanitizer to see.
	if ranges := s.StaticRanges(); !clamped && !slices.Contains(ranges, ir.Dynamic) && !a.within(ranges) {
		return nil
	}
	return a
}

// comparisons returns some that hold if cond does.
func comparisons(cond *ir.Value, depth int) []*ir.Op {
	const deepest = 8
	switch op := cond.Op(); {
	case op.Is(arith.CmpI):
		return []*ir.Op{op}
	case op.Is(arith.AndI) && depth < deepest:
		return append(comparisons(op.Arg(0), depth+1), comparisons(op.Arg(1), depth+1)...)
	}
	return nil
}

// unclamped strips the minima and maxima that change nothing, given some comparisons.
func unclamped(index *ir.Value, given []*ir.Op) *ir.Value {
	for clamp := index.Op(); clamp.Is(arith.MinSI, arith.MaxSI); clamp = index.Op() {
		holds := arith.SLE
		if clamp.Is(arith.MaxSI) {
			holds = arith.SGE
		}
		if !slices.ContainsFunc(given, func(c *ir.Op) bool {
			return arith.Predicate(c.IntAttr("predicate")) == holds && c.Arg(0) == clamp.Arg(0) && linear.Of(c.Arg(1)).Equal(linear.Of(clamp.Arg(1)))
		}) {
			break
		}
		index = clamp.Arg(0)
	}
	return index
}

// isOperand reports whether op is one of the loads that count as operands.
func (s *Stage) isOperand(op *ir.Op) bool {
	return op.Is(memref.Load) && slices.ContainsFunc(s.loads, func(a *Access) bool { return a.Element == op.Result(0) })
}
