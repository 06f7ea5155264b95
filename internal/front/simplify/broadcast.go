package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// mapExtracts turns what a generic extracts at its loops' indices into inputs, which can be fused and tiled.
// Exporters write a broadcast of dynamic sizes as
//
//	%x = tensor.extract %t[%c0, select(%size == 1, 0, %i)]
//
// which is the map (i) -> (0, i) once %size is known to be the range of that loop.
func (s *sizes) mapExtracts(op *ir.Op) {
	g, _ := linalg.AsStructured(op)
	if op.NumResults() == 0 {
		return
	}
	ins, maps := slices.Clone(g.Inputs), slices.Clone(g.Maps[:len(g.Inputs)])
	var extracts []*ir.Op
	for inner := range g.Body().Ops() {
		if inner.Is(tensor.Extract) && !inner.Arg(0).DefinedIn(op) {
			if m := s.extractedMap(g, inner); m != nil {
				ins, maps, extracts = append(ins, inner.Arg(0)), append(maps, m), append(extracts, inner)
			}
		}
	}
	if len(extracts) == 0 {
		return
	}
	maps = append(maps, g.Maps[len(g.Inputs):]...)
	mapped := linalg.NewGeneric(ir.Before(op), ins, g.Outputs, maps, g.Iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		for i, extract := range extracts {
			extract.ReplaceWith(args[len(g.Inputs)+i])
		}
		return b.MoveBody(g.Body(), slices.Concat(args[:len(g.Inputs)], args[len(ins):])...)
	})
	op.ReplaceWith(mapped.Results()...)
}

// extractedMap returns the indexing map that reads the same element as extract, or nil.
func (s *sizes) extractedMap(g *linalg.Structured, extract *ir.Op) *ir.AffineMap {
	source := extract.Arg(0)
	var results []*ir.AffineExpr
	for dim, at := range extract.Args()[1:] {
		if c, ok := at.ConstantInt(); ok && c >= 0 && c < source.Type().Shape()[dim] {
			results = append(results, ir.Const(c))
			continue
		}
		loop, ok := s.loopOf(g, at)
		if !ok || !s.isRange(g, loop, sizeOf(ir.Before(g.Op), source, dim)) {
			return nil
		}
		results = append(results, ir.Dim(loop))
	}
	return ir.Map(len(g.Iterators), 0, results...)
}

// loopOf returns the loop whose index v is.
func (s *sizes) loopOf(g *linalg.Structured, v *ir.Value) (loop int, ok bool) {
	if index := v.DefinedBy(linalg.Index); index != nil {
		return int(index.IntAttr("dim")), index.Parent() == g.Op
	}
	choice := v.DefinedBy(arith.Select)
	if choice == nil || !linear.Atom(choice.Arg(1)).Is(0) {
		return 0, false
	}
	test := choice.Arg(0).DefinedBy(arith.CmpI)
	if test == nil || arith.Predicate(test.IntAttr("predicate")) != arith.EQ || !linear.Atom(test.Arg(1)).Is(1) {
		return 0, false
	}
	loop, ok = s.loopOf(g, choice.Arg(2))
	return loop, ok && s.isRange(g, loop, test.Arg(0))
}

// isRange reports whether size is known to be the trip count of a loop.
func (s *sizes) isRange(g *linalg.Structured, loop int, size *ir.Value) bool {
	operand, dim := g.RangeSource(loop)
	x, y := s.of(size), s.of(sizeOf(ir.Before(g.Op), g.Op.Arg(operand), dim))
	return x != nil && y != nil && x.Equal(*y)
}
