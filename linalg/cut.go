package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// splitDepth cuts the loops of a product to fit a decoder or a copy whose result it reads collapsed, so that the two can be fused.
// Weights with a scale for each block are decoded so, and keys are repeated for a group of heads so:
//
//	y[m, n] += x[m, k] * collapse(w)[n, k]    =>    y[m, n] += expand(x)[m, b, j] * w[n, b, j]
//
// An op that merely passes repeated data on is cut too.
func splitDepth(b *ir.Builder, op *ir.Op) bool {
	c, _ := AsStructured(op)
	for i, in := range c.Inputs {
		fine, groups := uncollapse(in)
		p := producerOf(fine)
		if groups == nil || p == nil || p.Op.Block() != op.Block() {
			continue
		}
		passesOn := p.repeats() && len(c.Inputs) == 1 && producerOf(op.Result(0)) != nil
		if !p.decodesFor(c) && !passesOn && (p.Kind() != KindCopy || c.Kind() != KindContraction) {
			continue
		}
		if cuts := c.cutsFor(i, fine, groups); cuts != nil {
			c.cut(b, cuts, i, fine)
			return true
		}
	}
	return false
}

// uncollapse returns the source of the collapses that make v, and which of its dimensions each of v's joins. Those are nil if there is none.
func uncollapse(v *ir.Value) (*ir.Value, [][]int) {
	collapse := v.DefinedBy(tensor.CollapseShape)
	if collapse == nil {
		return v, nil
	}
	source, inner := uncollapse(collapse.Arg(0))
	groups := shaped.Groups(collapse)
	for d, group := range groups {
		if inner != nil {
			groups[d] = slices.Concat(inner[group[0]:][:len(group)]...)
		}
	}
	return source, groups
}

// cutsFor returns the sizes into which each loop must be cut to undo the collapse of an input, or nil if that cannot be done.
// A loop that stays whole has one size, which means nothing.
func (s *Structured) cutsFor(input int, fine *ir.Value, groups [][]int) [][]int64 {
	subscripts := s.Maps[input].Results
	if len(subscripts) == 0 {
		return nil
	}
	cuts := slices.Repeat([][]int64{{ir.Dynamic}}, len(s.Iterators))
	for d, group := range groups {
		if len(group) == 1 {
			continue
		}
		loop, ok := subscripts[d].AsDim()
		if !ok || slices.ContainsFunc(slices.Concat(subscripts[:d], subscripts[d+1:]), func(e *ir.AffineExpr) bool { return e.UsesDim(loop) }) {
			return nil
		}
		cuts[loop] = fine.Type().Shape()[group[0]:][:len(group)]
		for i, m := range s.Maps {
			for dim, e := range m.Results {
				if e.UsesDim(loop) && (e.Kind != ir.AffineDim || s.Op.Arg(i).Type().Shape()[dim] == ir.Dynamic) {
					return nil
				}
			}
		}
	}
	return cuts
}

// cut replaces the op by one with finer loops, which reads fine in place of one input, and the others expanded.
func (s *Structured) cut(b *ir.Builder, cuts [][]int64, input int, fine *ir.Value) {
	var iterators []Iterator
	first, whole := make([]int, len(cuts)), make([]*ir.AffineExpr, len(cuts))
	for loop, sizes := range cuts {
		first[loop], whole[loop] = len(iterators), ir.Dim(len(iterators))
		for i, n := range sizes[1:] {
			whole[loop] = whole[loop].Mul(n).Add(ir.Dim(first[loop] + 1 + i))
		}
		iterators = append(iterators, slices.Repeat(s.Iterators[loop:loop+1], len(sizes))...)
	}
	operands, maps := s.Operands(), make([]*ir.AffineMap, len(s.Maps))
	joined := make([][][]int, len(s.Maps))
	for i, m := range s.Maps {
		var results []*ir.AffineExpr
		groups := make([][]int, len(m.Results))
		for dim, e := range m.Results {
			parts := []*ir.AffineExpr{e.Substitute(whole, nil)}
			if loop, ok := e.AsDim(); ok {
				parts = ir.IdentityMap(len(iterators)).Results[first[loop]:][:len(cuts[loop])]
			}
			for _, part := range parts {
				groups[dim], results = append(groups[dim], len(results)), append(results, part)
			}
		}
		if maps[i] = ir.Map(len(iterators), 0, results...); i == input {
			operands[i] = fine
		} else if len(results) > len(m.Results) {
			operands[i], joined[i] = expanded(b, operands[i], m, groups, cuts), groups
		}
	}
	finer := s.Over(b, &Structured{Inputs: operands[:len(s.Inputs)], Outputs: operands[len(s.Inputs):], Maps: maps, Iterators: iterators}, whole)
	results := slices.Clone(finer.Results())
	for i, groups := range joined[len(s.Inputs):] {
		if groups != nil {
			results[i] = shaped.NewCollapse(b, tensor.CollapseShape, s.Outputs[i].Type(), results[i], groups)
		}
	}
	s.Op.ReplaceWith(results...)
}

// expanded returns v with the dimensions that m walks by a cut loop cut in the same way.
func expanded(b *ir.Builder, v *ir.Value, m *ir.AffineMap, groups [][]int, cuts [][]int64) *ir.Value {
	var shape []int64
	var sizes []shaped.Mixed
	for dim, size := range tensor.Sizes(b, v) {
		if len(groups[dim]) == 1 {
			shape, sizes = append(shape, v.Type().Shape()[dim]), append(sizes, size)
			continue
		}
		loop, _ := m.Results[dim].AsDim()
		for _, n := range cuts[loop] {
			shape, sizes = append(shape, n), append(sizes, shaped.Mixed{Static: n})
		}
	}
	// A fill that stays a fill can join the kernel that adds to it.
	if p := producerOf(v); p != nil && p.Kind() == KindFill && !slices.ContainsFunc(ir.TypesOf(p.Inputs), isIndexed) || v.DefinedBy(tensor.Empty) != nil {
		return refilled(b, p, v.Type().WithShape(shape...), sizes)
	}
	return shaped.NewExpand(b, tensor.ExpandShape, v.Type().WithShape(shape...), v, groups, sizes)
}

// refilled returns a tensor of another shape with the value of a fill, or an empty one if that is nil.
func refilled(b *ir.Builder, fill *Structured, t *ir.Type, sizes []shaped.Mixed) *ir.Value {
	var dynamic []*ir.Value
	for dim, n := range t.Shape() {
		if n == ir.Dynamic {
			dynamic = append(dynamic, sizes[dim].Value)
		}
	}
	empty := tensor.NewEmpty(b, t, dynamic...)
	if fill == nil {
		return empty
	}
	maps := append(slices.Repeat([]*ir.AffineMap{ir.Map(t.Rank(), 0)}, len(fill.Inputs)), ir.IdentityMap(t.Rank()))
	return NewGeneric(b, fill.Inputs, []*ir.Value{empty}, maps, make([]Iterator, t.Rank()), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return fill.Inline(b, args, nil)
	}).Result(0)
}
