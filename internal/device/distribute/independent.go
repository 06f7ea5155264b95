package distribute

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// box is the part of a buffer from outside a loop that an op in the loop may touch.
type box struct {
	base *ir.Value
	// offsets and sizes are nil if it may be any part.
	offsets, sizes []linear.Expr
	writes         bool
}

// Independent reports whether each trip of an scf.for over tiles keeps to its own slab of every buffer that the loop writes.
func Independent(loop *ir.Op) bool {
	step, _ := loop.Arg(2).ConstantInt()
	if loop.NumResults() > 0 || loop.Arg(0).Type() != ir.Index || loop.Attr("unsignedCmp") != nil || step < 1 || step > linear.MaxSize {
		return false
	}
	fn := loop.Enclosing(funcs.Func)
	boxes, known := boxesIn(loop)
	if !known || fn == nil || view.GivenAliases(fn)[fn] {
		return false
	}
	checked := map[*ir.Value]bool{}
	for _, written := range boxes {
		if !written.writes || checked[written.base] {
			continue
		}
		checked[written.base] = true
		meeting := slices.DeleteFunc(slices.Clone(boxes), func(other box) bool { return !view.MayOverlap(written.base, other.base) })
		if !view.Injective(written.base) || slices.ContainsFunc(meeting, func(b box) bool { return b.base != written.base || b.offsets == nil }) {
			return false
		}
		apart := false
		for d := range written.offsets {
			apart = apart || keepApart(loop, step, meeting, d)
		}
		if !apart {
			return false
		}
	}
	return true
}

// boxesIn reports false if the loop has effects that it cannot describe.
func boxesIn(loop *ir.Op) (boxes []box, known bool) {
	for op := range loop.Walk() {
		s, structured := linalg.AsStructured(op)
		switch {
		case op.Has(ir.NoEffects) || isAllocation(op) || op.Is(cf.Assert):
			continue
		case !structured && !op.Is(memref.Load, memref.Store):
			return nil, false
		}
		for i, v := range op.Args() {
			if !v.Type().IsMemRef() {
				continue
			}
			if root := view.Root(v); root.DefinedIn(loop) && isAllocation(root.Op()) {
				continue
			}
			b := box{base: v, writes: op.Is(memref.Store) || structured && i >= len(s.Inputs)}
			if !structured {
				b.offsets = linear.OfAll(op.Args()[i+1:])
				b.sizes = slices.Repeat([]linear.Expr{linear.Const(1)}, len(b.offsets))
			}
			if !b.leave(loop) {
				return nil, false
			}
			boxes = append(boxes, b)
		}
	}
	return boxes, true
}

// leave follows the views in a loop back to a buffer from outside it. An access stays inside each view that it goes through.
func (b *box) leave(loop *ir.Op) bool {
	for ; b.base.DefinedIn(loop) && !b.base.Op().Is(memref.GetGlobal); b.base = b.base.Op().Arg(0) {
		op := b.base.Op()
		if !view.IsView(b.base) || op.Is(memref.ReinterpretCast, memref.ExtractStridedMetadata) {
			return false
		}
		b.offsets, b.sizes = nil, nil
		if op.Is(memref.SubView) && !slices.ContainsFunc(ir.Ints(op.Attr("static_strides")), func(n int64) bool { return n != 1 }) {
			b.offsets, b.sizes = linear.Mixed(op, "offsets"), linear.Mixed(op, "sizes")
		}
	}
	return true
}

// keepApart reports whether, in dimension d, the boxes of one trip span no more than they advance by with each.
func keepApart(loop *ir.Op, step int64, boxes []box, d int) bool {
	var moving linear.Expr
	var span linear.Bounds
	iv, advance := loop.Body(0).Arg(0), int64(0)
	for i, b := range boxes {
		along, rest := linear.Const(0), linear.Const(b.offsets[d].C)
		for _, t := range b.offsets[d].Terms {
			if term := linear.Atom(t.V).Scale(t.K); t.V == iv || !t.V.DefinedIn(loop) {
				along = along.Add(term)
			} else {
				rest = rest.Add(term)
			}
			if t.V == iv && t.K > 0 && t.K <= linear.MaxSize {
				advance = t.K * step
			}
		}
		from := rest.Bounds()
		if !from.Within(-linear.MaxSize, linear.MaxSize) || i > 0 && !along.Equal(moving) {
			return false
		}
		from.Hi += mostOf(b.sizes[d])
		if i == 0 {
			moving, span = along, from
		}
		span = linear.Bounds{Lo: min(span.Lo, from.Lo), Hi: max(span.Hi, from.Hi)}
	}
	return span.Hi-span.Lo <= advance && advance > 0
}
