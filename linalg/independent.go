package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// Independent reports whether, in an op on memrefs, each point of the parallel loops has output elements
// of its own, which no other point reads and which the reduction loops do not move.
func (s *Structured) Independent() bool {
	for loop, it := range s.Iterators {
		if it == Reduction && s.movesOutput(loop) {
			return false
		}
	}
	return s.pointsApart()
}

// Scans is [Structured.Independent] for an op with one reduction loop that also writes, in some outputs that it does not read,
// an element at every point. A prefix sum is one.
func (s *Structured) Scans() bool {
	loop, trails := slices.Index(s.Iterators, Reduction), 0
	if loop < 0 || slices.Contains(s.Iterators[loop+1:], Reduction) {
		return false
	}
	for i := len(s.Inputs); i < len(s.Maps); i++ {
		if !s.Maps[i].UsesDim(loop) {
			continue
		}
		if _, projected := s.Maps[i].Projected(); !projected || s.Reads(i) {
			return false
		}
		trails++
	}
	return trails > 0 && trails < len(s.Outputs) && s.pointsApart()
}

func (s *Structured) pointsApart() bool {
	for loop, it := range s.Iterators {
		if it == Parallel && !s.Separates(loop) {
			return false
		}
	}
	views := view.NewCache()
	// A dynamic size may turn out to be a constant. Zero, or less, gives the rows before it one address.
	for _, v := range s.Operands() {
		if v.Type().IsMemRef() && !v.Type().IsStatic() && slices.ContainsFunc(views.Of(v).Sizes, func(size linear.Expr) bool { return size.IsConst() && size.C <= 0 }) {
			return false
		}
	}
	return !s.readsOwnOutput(views)
}

// Separates reports whether loop is parallel and its trips write different elements of every output.
func (s *Structured) Separates(loop int) bool {
	lacks := func(m *ir.AffineMap) bool {
		return !slices.ContainsFunc(m.Results, func(e *ir.AffineExpr) bool {
			d, ok := e.AsDim()
			return ok && d == loop
		})
	}
	return s.Iterators[loop] == Parallel && !slices.ContainsFunc(s.Maps[len(s.Inputs):], lacks)
}

func (s *Structured) movesOutput(loop int) bool {
	return slices.ContainsFunc(s.Maps[len(s.Inputs):], func(m *ir.AffineMap) bool { return m.UsesDim(loop) })
}

// readsOwnOutput reports whether a point may see what another one writes. MLIR leaves the result of that open
// if the loops are called parallel, but its own lowering runs them in order, and programs rely on it.
func (s *Structured) readsOwnOutput(views *view.Cache) bool {
	elementwise := true
	for loop := range s.Iterators {
		elementwise = elementwise && s.Separates(loop)
	}
	touched := s.Op.Inputs()
	for op := range s.Op.Walk() {
		if op.Is(memref.GetGlobal) {
			touched = append(touched, op.Result(0))
		}
		if op.Is(memref.Store, vector.Store) {
			if root := view.Root(op.Arg(1)); !root.DefinedIn(s.Op) || !root.Op().Is(memref.Alloc, memref.Alloca) {
				return true
			}
		}
	}
	for o, out := range s.Outputs {
		o += len(s.Inputs)
		if out.Type().Layout() != nil && view.Repeats(views.Of(out).Type()) {
			return true
		}
		for i, v := range touched {
			if i == o || !v.Type().IsMemRef() || i < len(s.Inputs) && !s.Reads(i) || !view.MayOverlap(v, out) {
				continue
			}
			inPlace := elementwise && i < len(s.Inputs) && s.Maps[i] == s.Maps[o] && samePlaces(v, out, s.Maps[o], views)
			if !inPlace && !views.Of(v).Disjoint(views.Of(out)) {
				return true
			}
		}
	}
	return false
}

// samePlaces reports whether two operands with the map m have each element at the same address, should they be in one buffer.
func samePlaces(x, y *ir.Value, m *ir.AffineMap, views *view.Cache) bool {
	// Through such a map they have the same sizes, however those are computed.
	_, sameShape := m.Projected()
	if sameShape && x.Type().Layout() == nil && y.Type().Layout() == nil {
		return true
	}
	v, w := views.Of(x), views.Of(y)
	return v.Offset.Equal(w.Offset) && slices.EqualFunc(v.Strides, w.Strides, linear.Expr.Equal)
}
