package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Independent reports whether, in an op on memrefs, each point of the parallel loops has output elements
// of its own, which no other point reads and which the reduction loops do not move.
func (s *Structured) Independent() bool {
	for loop, it := range s.Iterators {
		if it == Parallel && !s.separates(loop) || it == Reduction && s.movesOutput(loop) {
			return false
		}
	}
	return !s.readsOwnOutput(view.NewCache())
}

// separates reports whether loop is parallel and its trips write different elements of every output.
func (s *Structured) separates(loop int) bool {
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
		elementwise = elementwise && s.separates(loop)
	}
	captures := s.Op.Captures()
	for o, out := range s.Outputs {
		o += len(s.Inputs)
		sameRoot := func(v *ir.Value) bool { return v.Type().IsMemRef() && view.Root(v) == view.Root(out) }
		for i, v := range slices.Concat(s.Operands(), captures) {
			if i == o || !sameRoot(v) || i < len(s.Inputs) && !s.Reads(i) {
				continue
			}
			inPlace := elementwise && i < len(s.Inputs) && s.Maps[i] == s.Maps[o] && views.Of(v).Equal(views.Of(out))
			if !inPlace && !views.Of(v).Disjoint(views.Of(out)) {
				return true
			}
		}
	}
	for op := range s.Op.Walk() {
		if !op.Is(memref.Store) {
			continue
		}
		if root := view.Root(op.Arg(1)); !root.DefinedIn(s.Op) || root.Op().Is(memref.GetGlobal) {
			return true
		}
	}
	return false
}
