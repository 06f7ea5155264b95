package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// maxDecodingOps bounds the work that a product may repeat for each tile of its rows.
const maxDecodingOps = 24

// decodesFor reports whether p decodes a factor of the product c.
// Repeating that for each tile costs less than storing the wide copy and reading it back.
func (p *Structured) decodesFor(c *Structured) bool {
	return c.Kind() >= KindContraction && p.decodes()
}

// decodes reports whether p only widens narrow data, perhaps with scales and zero points.
func (p *Structured) decodes() bool {
	if countOps(p.Op) > maxDecodingOps || p.Reads(len(p.Inputs)) {
		return false
	}
	for op := range p.Body().Ops() {
		if op.Def.Dialect() != "arith" && !op.Is(Index, Yield) {
			return false
		}
	}
	wide, ranges, narrow := p.Outputs[0].Type().Elem(), p.StaticRanges(), false
	for i, in := range p.Inputs {
		if !isIndexed(in.Type()) || !p.Reads(i) {
			continue
		}
		elem, everywhere := in.Type().Elem(), true
		for loop, n := range ranges {
			everywhere = everywhere && (n == 1 || p.Maps[i].UsesDim(loop))
		}
		smaller := (elem.Width() == 8 || elem.Width() == 16) && elem.Width() < wide.Width()
		if narrow = narrow || smaller; everywhere && !smaller {
			return false
		}
	}
	return narrow
}

// counts reports whether p only gives each element its position, as the indices of a sort start out.
func (p *Structured) counts() bool {
	v := p.Body().Last().Arg(0)
	if cast := v.DefinedBy(arith.IndexCast); cast != nil {
		v = cast.Arg(0)
	}
	return v.DefinedBy(Index) != nil && v.Block() == p.Body() && countOps(p.Op) <= 4 && len(p.Inputs) == 0
}

// widens reports whether p only converts f32 to f64, as PyTorch does for a variance. Doing that again is cheaper than reading its result.
func (p *Structured) widens() bool {
	cast := p.Body().First()
	return len(p.Inputs) == 1 && cast.Is(arith.ExtF) && cast.Arg(0) == p.Body().Arg(0) && cast.Arg(0).Type() == ir.F32 &&
		cast.Next() == p.Body().Last()
}

// decodeElement computes an element that is looked up in a widened table, or in one of positions, so that the rest of the table is not:
//
//	extract(extf(table))[i, j]    =>    extf(extract(table)[i, j])
func decodeElement(b *ir.Builder, op *ir.Op) bool {
	table, collapse := op.Arg(0), op.Arg(0).DefinedBy(tensor.CollapseShape)
	if collapse != nil {
		table = collapse.Arg(0)
	}
	p := producerOf(table)
	if p == nil || !p.decodes() && !p.counts() || collapse != nil && (!table.Type().IsStatic() || collapse.Result(0).Type().Rank() == 0 || table.Type().NumElements() == 0) {
		return false
	}
	at := make([]linear.Expr, op.NumArgs()-1)
	for d, index := range op.Args()[1:] {
		at[d] = linear.Atom(index)
	}
	if collapse != nil {
		at = uncollapsed(b, collapse, at)
	}
	order, _ := p.Maps[len(p.Inputs)].Projected()
	loops, args := make([]linear.Expr, len(order)), make([]*ir.Value, p.Op.NumArgs())
	for d, loop := range order {
		loops[loop] = at[d]
	}
	for i, in := range p.Inputs {
		if args[i] = in; isIndexed(in.Type()) && p.Reads(i) {
			var indices []*ir.Value
			for _, e := range p.Maps[i].Results {
				indices = append(indices, linear.Affine(b, e, loops, nil).Emit(b))
			}
			args[i] = tensor.NewExtract(b, in, indices...)
		}
	}
	op.ReplaceWith(p.Inline(b, args, func(loop int) *ir.Value { return loops[loop].Emit(b) })...)
	return true
}

// uncollapsed returns the indices in the static source of a collapse, given those in its result.
func uncollapsed(b *ir.Builder, collapse *ir.Op, at []linear.Expr) (indices []linear.Expr) {
	for d, group := range shaped.Groups(collapse) {
		var sizes []linear.Expr
		for _, dim := range group {
			sizes = append(sizes, linear.Const(collapse.Arg(0).Type().Shape()[dim]))
		}
		indices = append(indices, linear.Delinearize(b, at[d], sizes)...)
	}
	return indices
}

// splitDepth cuts the reduction loops of a product to fit a decoder whose result it reads collapsed, so that the two can be fused.
// Weights with a scale for each block are decoded so:
//
//	y[m, n] += x[m, k] * collapse(w)[n, k]    =>    y[m, n] += expand(x)[m, b, j] * w[n, b, j]
func splitDepth(b *ir.Builder, op *ir.Op) bool {
	c, _ := AsStructured(op)
	for i, in := range c.Inputs {
		collapse := in.DefinedBy(tensor.CollapseShape)
		if collapse == nil {
			continue
		}
		p := producerOf(collapse.Arg(0))
		if p == nil || p.Op.Block() != op.Block() || !p.decodesFor(c) {
			continue
		}
		if cuts := c.cutsFor(i, collapse); cuts != nil {
			c.cut(b, cuts, i, collapse.Arg(0))
			return true
		}
	}
	return false
}

// cutsFor returns the sizes into which each loop must be cut to undo the collapse of an input, or nil if that cannot be done.
// A loop that stays whole has one size, which means nothing.
func (s *Structured) cutsFor(input int, collapse *ir.Op) [][]int64 {
	loops, ok := s.Maps[input].Projected()
	if !ok || len(loops) == 0 {
		return nil
	}
	cuts := slices.Repeat([][]int64{{ir.Dynamic}}, len(s.Iterators))
	for d, group := range shaped.Groups(collapse) {
		if len(group) == 1 {
			continue
		}
		loop := loops[d]
		cuts[loop] = collapse.Arg(0).Type().Shape()[group[0]:][:len(group)]
		for i, m := range s.Maps {
			for dim, e := range m.Results {
				if e.UsesDim(loop) && (e.Kind != ir.AffineDim || i >= len(s.Inputs) || s.Op.Arg(i).Type().Shape()[dim] == ir.Dynamic) {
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
			operands[i] = expanded(b, operands[i], m, groups, cuts)
		}
	}
	finer := NewGeneric(b, operands[:len(s.Inputs)], s.Outputs, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return s.Inline(b, args, func(loop int) *ir.Value { return indexAt(b, whole[loop], len(iterators)) })
	})
	s.Op.ReplaceWith(finer.Results()...)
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
	return shaped.NewExpand(b, tensor.ExpandShape, v.Type().WithShape(shape...), v, groups, sizes)
}
