package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// FoldUnitDims removes from each linalg.generic under root the loops that run once, and the dimensions of size 1
// of its operands. The operands are reshaped to fit, or with useSlices, sliced.
func FoldUnitDims(root *ir.Op, useSlices bool) {
	for op := range root.WalkPost() {
		if s, ok := AsStructured(op); ok && op.Is(Generic) {
			s.FoldUnitDims(useSlices)
		}
	}
}

// FoldUnitDims is the function of that name for one op. It reports whether it has replaced the op.
func (s *Structured) FoldUnitDims(useSlices bool) bool {
	ranges := s.StaticRanges()
	var iterators []Iterator
	loops := make([]*ir.AffineExpr, len(ranges))
	for loop, n := range ranges {
		if loops[loop] = ir.Const(0); n != 1 {
			loops[loop], iterators = ir.Dim(len(iterators)), append(iterators, s.Iterators[loop])
		}
	}
	changed := len(iterators) < len(ranges)
	maps, kept := make([]*ir.AffineMap, len(s.Maps)), make([][]int, len(s.Maps))
	for i, m := range s.Maps {
		var results []*ir.AffineExpr
		for dim, old := range m.Results {
			e, size := old.Substitute(loops, nil), s.Op.Arg(i).Type().Shape()[dim]
			if size == 1 && e.Kind == ir.AffineConst {
				changed = true
				continue
			}
			// A sum that has become a bare loop would claim that the loop spans the dimension.
			if e.Kind == ir.AffineDim && old.Kind != ir.AffineDim {
				if _, last, known := extremes(old, ranges); !known || last+1 != size {
					return false
				}
			}
			results, kept[i] = append(results, e), append(kept[i], dim)
		}
		maps[i] = ir.Map(len(iterators), 0, results...)
	}
	if !changed {
		return false
	}

	b, operands := ir.Before(s.Op), s.Operands()
	for i, v := range operands {
		if isIndexed(v.Type()) && len(kept[i]) < v.Type().Rank() {
			operands[i] = dropDims(b, v, kept[i], useSlices)
		}
	}
	folded := NewGeneric(b, operands[:len(s.Inputs)], operands[len(s.Inputs):], maps, iterators,
		func(b *ir.Builder, args []*ir.Value) []*ir.Value {
			return s.Inline(b, args, func(loop int) *ir.Value {
				if dim, ok := loops[loop].AsDim(); ok {
					return NewIndex(b, dim)
				}
				return arith.Idx(b, 0)
			})
		})
	results := slices.Clone(folded.Results())
	for i, v := range results {
		switch out := s.Outputs[i]; {
		case v.Type() == out.Type():
		case useSlices:
			results[i] = tensor.NewInsertSlice(b, v, out, shaped.Box(nil, Sizes(b, out)))
		default:
			groups := groupsAround(kept[len(s.Inputs)+i], out.Type().Rank())
			results[i] = shaped.NewExpand(b, tensor.ExpandShape, out.Type(), v, groups, Sizes(b, out))
		}
	}
	s.Op.ReplaceWith(results...)
	return true
}

// dropDims returns v with only the kept dimensions. The others have size 1.
func dropDims(b *ir.Builder, v *ir.Value, kept []int, useSlices bool) *ir.Value {
	t := v.Type()
	shape := make([]int64, len(kept))
	for i, dim := range kept {
		shape[i] = t.Shape()[dim]
	}
	// A strided view may not be contiguous enough to collapse.
	if useSlices || t.Layout() != nil {
		return NewSlice(b, v, shaped.Box(nil, Sizes(b, v)), shape)
	}
	collapse := tensor.CollapseShape
	if t.IsMemRef() {
		collapse = memref.CollapseShape
	}
	return shaped.NewCollapse(b, collapse, t.WithShape(shape...), v, groupsAround(kept, t.Rank()))
}

// groupsAround returns the reassociation that joins each other dimension to the next kept one, or else to the last.
func groupsAround(kept []int, rank int) [][]int {
	groups := make([][]int, len(kept))
	for dim := 0; dim < rank && len(kept) > 0; dim++ {
		next, _ := slices.BinarySearch(kept, dim)
		group := min(next, len(kept)-1)
		groups[group] = append(groups[group], dim)
	}
	return groups
}
