package standalone

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// FuseProducers folds into their readers the elementwise generics that would otherwise need a dispatch of their own, such as
// the padding before a convolution. What follows a reduction stays, as it can be a stage of that one's kernel.
func FuseProducers(module *ir.Op) {
	tried := map[*ir.Op]bool{}
	for again := true; again; {
		again = false
		reduced := map[*ir.Op]bool{}
		for op := range module.Walk() {
			s, structured := linalg.AsStructured(op)
			reduced[op] = structured && slices.Contains(s.Iterators, linalg.Reduction) ||
				slices.ContainsFunc(op.Inputs(), func(v *ir.Value) bool { return v.Type().IsTensor() && reduced[v.Op()] })
			if structured && !reduced[op] && !tried[op] && op.NumResults() == 1 && isReread(op.Result(0)) && !isConstant(s) {
				op.SetAttr(linalg.RepeatAttr, ir.UnitAttr{})
				tried[op], again = true, true
			}
		}
		if again {
			linalg.FuseElementwise(module)
		}
	}
	for op := range module.Walk() {
		op.SetAttr(linalg.RepeatAttr, nil)
	}
}

// isConstant reports whether s takes only constants, and so is better computed when compiling.
func isConstant(s *linalg.Structured) bool {
	return len(s.Inputs) > 0 && !slices.ContainsFunc(slices.Concat(s.Inputs, s.Op.Captures()), func(v *ir.Value) bool { return v.Constant() == nil })
}

// isReread reports whether some reader takes an element of v at several of its points, takes v in two ways, or looks elements up.
func isReread(v *ir.Value) bool {
	ways := map[*ir.Op]*ir.AffineMap{}
	for use := range v.Uses() {
		if use.Op.Is(tensor.Extract) {
			return true
		}
		s, ok := linalg.AsStructured(use.Op)
		if !ok || use.Index >= len(s.Inputs) {
			continue
		}
		m := s.Maps[use.Index]
		if dims, projected := m.Projected(); !projected || len(dims) < len(s.Iterators) || ways[use.Op] != nil && ways[use.Op] != m {
			return true
		}
		ways[use.Op] = m
	}
	return false
}
