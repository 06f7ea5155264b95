package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// lowerPad makes one generic with no inputs, so that fusion can fold it into a consumer:
//
//	%j = %i - low
//	%x = tensor.extract %source[clamp(%j, 0, size - 1)]
//	yield select(0 <= %j < size, %x, %padding)
//
// It branches instead where the source may have no element to clamp to, or the padding is computed.
func lowerPad(b *ir.Builder, op *ir.Op) []*ir.Value {
	source, t, region := op.Arg(0), op.Result(0).Type(), op.Body(0)
	low, high := tensor.Padding(op)
	branch := false
	for inner := range region.Ops() {
		branch = branch || inner != region.Last() && !inner.Has(ir.ConstantLike)
	}
	sizes := make([]*ir.Value, t.Rank())
	paddedSize := func(dim int) *ir.Value {
		return arith.Binary(b, arith.AddI, arith.Binary(b, arith.AddI, sizes[dim], low[dim].Emit(b)), high[dim].Emit(b))
	}
	for dim, n := range source.Type().Shape() {
		sizes[dim] = tensor.Size(b, source, dim)
		if t.Shape()[dim] != ir.Dynamic && (n == ir.Dynamic || low[dim].Value != nil || high[dim].Value != nil) {
			assertResultSize(b, op, dim, paddedSize(dim))
		}
		branch = branch || n <= 0 && (!isZero(low[dim]) || !isZero(high[dim]))
	}
	if last := t.Rank() - 1; !branch && slidOver(op.Result(0)) && !isZero(high[last]) {
		// Windows never reach the extra columns, which make the rows whole vectors.
		shape := slices.Clone(t.Shape())
		shape[last] += -shape[last] & 3
		t = t.WithShape(shape...)
	}
	return generate(b, t, build.DynamicSizes(t, paddedSize), func(b *ir.Builder) *ir.Value {
		here := build.Indices(b, t.Rank())
		at := slices.Clone(here)
		var inside *ir.Value
		limit := func(dim int, holds arith.Predicate, clamp *ir.OpDef, bound *ir.Value) {
			inside = both(b, inside, arith.Compare(b, holds, at[dim], bound))
			if !branch {
				at[dim] = arith.Binary(b, clamp, at[dim], bound)
			}
		}
		for dim := range at {
			if !isZero(low[dim]) {
				at[dim] = arith.Binary(b, arith.SubI, at[dim], low[dim].Emit(b))
				limit(dim, arith.SGE, arith.MaxSI, arith.Idx(b, 0))
			}
			if !isZero(high[dim]) {
				limit(dim, arith.SLE, arith.MinSI, arith.Binary(b, arith.SubI, sizes[dim], arith.Idx(b, 1)))
			}
		}
		read := func(b *ir.Builder) []*ir.Value { return []*ir.Value{tensor.NewExtract(b, source, at...)} }
		pad := func(b *ir.Builder) []*ir.Value { return b.MoveBody(region, here...) }
		switch {
		case inside == nil:
			return read(b)[0]
		case branch:
			return scf.NewIf(b, inside, read, pad).Result(0)
		}
		return arith.Choose(b, inside, read(b)[0], pad(b)[0])
	})
}

// slidOver reports whether v has static rows, and only structured ops use it, which take no loop's range from those.
func slidOver(v *ir.Value) bool {
	last := v.Type().Rank() - 1
	for use := range v.Uses() {
		s, ok := linalg.AsStructured(use.Op)
		if !ok || last < 0 || use.Index >= len(s.Inputs) || !use.Op.Is(linalg.Generic) {
			return false
		}
		column := s.Maps[use.Index].Results[last]
		if _, bare := column.AsDim(); bare {
			return false
		}
		// A dynamic range is checked against the length of the rows at run time.
		for loop, n := range s.StaticRanges() {
			if n == ir.Dynamic && column.UsesDim(loop) {
				return false
			}
		}
	}
	return last >= 0 && v.Type().Shape()[last] != ir.Dynamic
}

func isZero(m shaped.Mixed) bool {
	return m.Static == 0 || m.Value != nil && shaped.Of(m.Value).Static == 0
}
