package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// packAbreast returns the copy of an operand with the dimensions [other outer loops..., tiles along the lanes' loop, inner loops..., that tile].
// A workgroup thus reads one run of memory, which goes on where that of the last has ended. If the operand is no constant, the copy is empty.
func (e *emitter) packAbreast(b *ir.Builder, a *kernel.Access) *packing {
	along, p := e.s.Across[0], &packing{digits: make([][]digit, len(e.k.Loops))}
	layout, stride := weights.Layout{Offset: a.Offset.C}, linear.Const(1)
	prepend := func(loop int, unit int64, size linear.Expr) {
		layout.Sizes, layout.Strides = slices.Insert(layout.Sizes, 0, size.C), slices.Insert(layout.Strides, 0, a.Strides[loop].C*unit)
		p.digits[loop], stride = append(p.digits[loop], digit{unit, size.C, stride}), linear.Mul(b, stride, size)
	}
	whole := func(loops []int) {
		for _, loop := range slices.Backward(loops) {
			if a.Uses(loop) && loop != along {
				prepend(loop, 1, e.k.Loops[loop].Size)
			}
		}
	}
	width := e.s.Tile[along] * e.s.Lanes
	if e.plan.Of(a).Fixed {
		width = e.s.Lanes
	}
	prepend(along, 1, linear.Const(width))
	whole(e.k.Inner())
	prepend(along, width, linear.CeilDiv(b, e.k.Loops[along].Size, linear.Const(width)))
	whole(e.k.Outer())
	if p.size = stride; !e.plan.Of(a).Late {
		p.root = weights.Gather(b, a.Root, layout)
	}
	return p
}

func (e *emitter) tilesAbreast(b *ir.Builder) linear.Expr {
	along := e.s.Across[0]
	return linear.CeilDiv(b, e.k.Loops[along].Size, linear.Const(e.s.Tile[along]*e.s.Lanes))
}

// repacked launches the kernel after those that copy its operands. With dynamic sizes, the host does without the copies where they would not pay.
func (e *emitter) repacked(b *ir.Builder, late []*kernel.Access) {
	withCopies := func(b *ir.Builder) []*ir.Value {
		for _, a := range late {
			e.repack(b, a)
		}
		e.launch(b)
		return nil
	}
	var pays *ir.Value
	atLeast := func(x, least linear.Expr) {
		if !x.IsConst() || !least.IsConst() {
			holds := arith.Compare(b, arith.SGE, x.Emit(b), least.Emit(b))
			if pays != nil {
				holds = arith.Binary(b, arith.AndI, pays, holds)
			}
			pays = holds
		}
	}
	for _, a := range late {
		const enoughUses = 24
		uses := linear.Const(1)
		for _, loop := range e.k.Outer() {
			if !a.Uses(loop) {
				uses = linear.Mul(b, uses, e.k.Loops[loop].Size)
			}
		}
		// A copy also turns a matrix whose lanes are far apart.
		if a.Strides[e.s.Across[0]].Is(1) {
			atLeast(uses, linear.Const(enoughUses))
		}
		atLeast(linear.Const(2*schedule.MaxCopy), e.packings[a].size)
	}
	if pays == nil {
		withCopies(b)
		return
	}
	scf.NewIf(b, pays, withCopies, func(b *ir.Builder) []*ir.Value {
		for _, a := range late {
			delete(e.packings, a)
		}
		e.launch(b)
		return nil
	})
}

// repack launches the copy of an operand. A workgroup takes one tile along the lanes' loop, and a few points of the last inner loop.
func (e *emitter) repack(b *ir.Builder, a *kernel.Access) {
	const depth = 16
	p, along := e.packings[a], e.s.Across[0]
	p.root = allocate(b, a.Root.Type().Elem(), p.size)
	loops := slices.DeleteFunc(slices.Concat(e.k.Outer(), e.k.Inner()), func(loop int) bool { return !a.Uses(loop) || loop == along })
	last := len(loops) - 1
	var counts []linear.Expr
	for _, loop := range loops {
		counts = append(counts, e.k.Loops[loop].Size)
	}
	counts[last] = linear.CeilDiv(b, counts[last], linear.Const(depth))
	e.launchOver(b, append(counts, e.tilesAbreast(b)), func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		return func(b *ir.Builder) {
			e.within(b, false, func() {
				from := make([]axis, len(e.k.Loops))
				for i, loop := range loops[:last] {
					from[loop] = exact(groups[i : i+1])
				}
				from[loops[last]] = e.bounded(loops[last], consecutive(groups[last].Scale(depth), depth))
				points := e.interleaved(groups[last+1].Scale(e.s.Tile[along]*e.s.Lanes), e.s.Tile[along])
				from[along] = e.boundedWhole(along, points)
				// The padding gets whatever a clamped address holds.
				source, copied := e.tableIn(nil, a, from), e.tableIn(p, a, with(from, along, exact(points)))
				each(from, slices.Insert(slices.Clone(loops), 0, along), func(point []int) {
					c := copied.cell(point)
					c.stream.written[c.offset] = pending{value: source.read(point), guards: guardsAt(from, loops, point)}
				})
			})
		}
	}).SetAttr(launch.NameAttr, ir.StringAttr("pack"))
}

func allocate(b *ir.Builder, elem *ir.Type, count linear.Expr) *ir.Value {
	if count.IsConst() {
		return memref.NewAlloc(b, ir.MemRefType(elem, count.C))
	}
	return memref.NewAlloc(b, ir.MemRefType(elem, ir.Dynamic), count.Emit(b))
}
