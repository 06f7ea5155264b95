package linalg

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// maxDecodingOps bounds the work that a product may repeat for each tile of its rows.
const maxDecodingOps = 32

// decodesFor reports whether p decodes a factor of the product c.
// Repeating that for each tile costs less than storing the wide copy and reading it back.
func (p *Structured) decodesFor(c *Structured) bool {
	return c.Kind() >= KindContraction && (p.decodes() || p.repeats())
}

// repeats reports whether p broadcasts an array, with at most one op on the way, as is done to give keys to a group of query heads.
func (p *Structured) repeats() bool {
	if len(p.Inputs) != 1 || p.Reads(1) || countOps(p.Op) > 4 || p.Kind() > KindCopy && !p.scales() {
		return false
	}
	for loop, n := range p.StaticRanges() {
		if n > 1 && !p.Maps[0].UsesDim(loop) {
			return p.Inputs[0].Type().Rank() > 1
		}
	}
	return false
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
	if p == nil || !p.decodes() && !p.counts() && !p.repeatsAt(op) || collapse != nil && (!table.Type().IsStatic() || collapse.Result(0).Type().Rank() == 0 || table.Type().NumElements() == 0) {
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

// repeatsAt reports whether p may not have a kernel of its own, and fits in the generic that looks an element up in it.
func (p *Structured) repeatsAt(lookup *ir.Op) bool {
	reader := p.Op.Block().Ancestor(lookup)
	return p.Op.Attr(RepeatAttr) != nil && !p.Reads(len(p.Inputs)) && reader.Is(Generic) && countOps(p.Op)+countOps(reader) <= maxRepeatedOps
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

// scales reports whether the body only multiplies its element by a number.
func (p *Structured) scales() bool {
	product := p.Body().Last().Arg(0).DefinedBy(arith.MulF)
	return product != nil && product.Arg(0) == p.Body().Arg(0) && (product.Arg(1).Constant() != nil || product.Arg(1).Block() != p.Body())
}
