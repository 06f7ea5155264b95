package vectors

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func splitPatterns(strategy string) []rewrite.Pattern {
	return onTransfers("split-transfer", func(b *ir.Builder, t transfer) bool {
		if strategy == "none" || !slices.Contains(t.InBounds, false) || !t.isMinor() || t.op.Parent().Is(scf.If) {
			return false
		}
		full := t
		full.InBounds = slices.Repeat([]bool{true}, len(t.Dims))
		if strategy == "force-in-bounds" {
			t.op.ReplaceWith(full.emit(b)...)
			return true
		}
		fits := arith.Const(b, ir.BoolAttr(true))
		for i, d := range t.Dims {
			if !t.InBounds[i] {
				end := arith.Binary(b, arith.AddI, t.at[d], arith.Idx(b, t.Shape[i]))
				inside := arith.Binary(b, arith.AndI, arith.Compare(b, arith.SGE, t.at[d], arith.Idx(b, 0)),
					arith.Compare(b, arith.SLE, end, shaped.SizeOf(b, t.base, d)))
				fits = arith.Binary(b, arith.AndI, fits, inside)
			}
		}
		partial := t.emit
		if strategy == "linalg-copy" && t.base.Type().IsMemRef() && t.mask == nil && len(t.Dims) == len(t.at) {
			partial = full.throughBuffer
		}
		t.op.ReplaceWith(scf.NewIf(b, fits, full.emit, partial).Results()...)
		return true
	})
}

// throughBuffer transfers the whole vector from or to a new buffer, and copies the part of that which the base has.
func (t transfer) throughBuffer(b *ir.Builder) []*ir.Value {
	base, zero := t.base, arith.Idx(b, 0)
	buffer := memref.NewAlloca(b, ir.MemRefType(base.Type().Elem(), t.Shape...))
	var outer, inner, sizes []shaped.Mixed
	for d, at := range t.at {
		clamp := func(v, hi *ir.Value) *ir.Value {
			return arith.Binary(b, arith.MinSI, arith.Binary(b, arith.MaxSI, v, zero), hi)
		}
		size, n := shaped.SizeOf(b, base, d), arith.Idx(b, t.Shape[d])
		from, to := clamp(at, size), clamp(arith.Binary(b, arith.AddI, at, n), size)
		outer, inner = append(outer, shaped.Dynamic(from)), append(inner, shaped.Dynamic(clamp(arith.Binary(b, arith.SubI, from, at), n)))
		sizes = append(sizes, shaped.Dynamic(arith.Binary(b, arith.SubI, to, from)))
	}
	shape, _ := shaped.Split(sizes)
	there, here := memref.NewSubView(b, base, shaped.Box(outer, sizes), shape), memref.NewSubView(b, buffer, shaped.Box(inner, sizes), shape)
	t.base, t.at = buffer, slices.Repeat([]*ir.Value{zero}, len(t.at))
	if t.reads() {
		linalg.NewNamed(b, "fill", []*ir.Value{t.value}, buffer)
		b.New(memref.Copy, nil, there, here)
		return t.emit(b)
	}
	t.emit(b)
	return b.New(memref.Copy, nil, here, there).Results()
}
