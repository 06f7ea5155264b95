package linalg

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// boxed is a pad, a pack, an unpack or a softmax. Its loops are the dimensions of its output, but for a pack's inner ones.
type boxed struct{ op *ir.Op }

func (x boxed) Operation() *ir.Op { return x.op }

func (x boxed) Loops() int { return x.op.Arg(0).Type().Rank() - x.unpackedDims() }

func (x boxed) unpackedDims() int {
	if x.op.Is(Unpack) {
		return len(dimsAttr(x.op, "inner_dims_pos"))
	}
	return 0
}

func (x boxed) Range(b *ir.Builder, loop int) shaped.Mixed {
	if !x.op.Is(tensor.Pad) {
		return Size(b, x.op.Arg(1), loop)
	}
	if e := extentOf(x.op.Result(0), loop); e.of != x.op.Result(0) {
		return Size(b, x.op.Result(0), loop)
	}
	low, high := tensor.Padding(x.op)
	return linear.EmitMixed(b, Expr(low[loop]).Add(Expr(Size(b, x.op.Arg(0), loop))).Add(Expr(high[loop])))[0]
}

func (x boxed) Separates(int) bool { return true }

func (x boxed) loopOf(_, dim int) int {
	if dim >= x.Loops() {
		return -1
	}
	return dim
}

func (x boxed) Prepare(loops []int) error {
	switch {
	case x.op.NumResults() > 0 && x.op.Effects() == ir.Writes:
		return errors.New("its body has effects")
	case x.op.NumResults() > 0:
		return nil
	case slices.Contains(loops, int(x.op.IntAttr("dimension"))):
		return errors.New("each element depends on all others along its dimension")
	case x.op.Arg(0) != x.op.Arg(1) && (view.MayOverlap(x.op.Arg(0), x.op.Arg(1)) || view.GivenAliases(x.op)[x.op.Enclosing(funcs.Func)]):
		return errors.New("its output may overlap its input")
	}
	return nil
}

func (x boxed) Dests(b *ir.Builder) []*ir.Value {
	if !x.op.Is(tensor.Pad) {
		return []*ir.Value{x.op.Arg(1)}
	}
	t := x.op.Result(0).Type()
	var dynamic []*ir.Value
	for dim, n := range t.Shape() {
		if n == ir.Dynamic {
			dynamic = append(dynamic, x.Range(b, dim).Emit(b))
		}
	}
	return []*ir.Value{tensor.NewEmpty(b, t, dynamic...)}
}

func (x boxed) Tile(b *ir.Builder, dests []*ir.Value, tile []*Span) Piece {
	like := dests[0]
	if !x.op.Is(tensor.Pad) {
		like = x.op.Arg(1) // unlike what a loop carries, it tells its sizes
	}
	box := shaped.Box(nil, Sizes(b, like))
	for dim, span := range tile {
		if span != nil {
			box.Offsets[dim], box.Sizes[dim] = span.Offset, span.Size
		}
	}
	var op *ir.Op
	var value *ir.Value
	switch x.op.Def {
	case tensor.Pad:
		op = x.padTile(b, box, tile)
	case Pack:
		op = x.packTile(b, NewSlice(b, dests[0], box, box.Shape()), tile)
	case Unpack:
		op, value = x.unpackTile(b, dests[0], box, tile)
	default:
		op, value = x.softmaxTile(b, dests[0], box, tile)
	}
	if op.NumResults() == 0 {
		return Piece{Op: op}
	}
	if value == nil {
		value = op.Result(0)
	}
	return Piece{op, []Part{{Value: shaped.CastTo(b, value, value.Type().WithShape(box.Shape()...)), Box: box}}}
}

// cloneOn returns a copy of the op with another source and destination.
func (x boxed) cloneOn(b *ir.Builder, source, dest *ir.Value) *ir.Op {
	op := b.Clone(x.op, ir.Mapping{})
	op.SetArg(0, source)
	op.SetArg(1, dest)
	for _, v := range op.Results() {
		v.SetType(dest.Type())
	}
	return op
}

// padTile pads the part of the source that lies in box, which may be empty.
func (x boxed) padTile(b *ir.Builder, box shaped.Slice, tile []*Span) *ir.Op {
	low, high := tensor.Padding(x.op)
	from := shaped.Box(nil, Sizes(b, x.op.Arg(0)))
	for dim, span := range tile {
		if span == nil {
			continue
		}
		if Folded(low[dim]).Static == 0 && Folded(high[dim]).Static == 0 {
			from.Offsets[dim], from.Sizes[dim], low[dim], high[dim] = span.Offset, span.Size, shaped.Static(0), shaped.Static(0)
			continue
		}
		start, size, whole := Expr(span.Offset).Sub(Expr(low[dim])), Expr(span.Size), Expr(from.Sizes[dim])
		before, first := linear.Const(0), Expr(span.Offset)
		if Folded(low[dim]).Static != 0 {
			before, first = linear.Min(b, notNegative(b, start.Scale(-1)), size), notNegative(b, start)
		}
		first = linear.Min(b, first, whole)
		room := linear.EmitMixed(b, size.Sub(before))[0]
		length := linear.EmitMixed(b, linear.Min(b, whole.Sub(first), Expr(room)))[0]
		all := linear.EmitMixed(b, first, before)
		from.Offsets[dim], from.Sizes[dim], low[dim], high[dim] = all[0], length, all[1], Sub(b, room, length)
	}
	op := tensor.NewPad(b, NewSlice(b, x.op.Arg(0), from, from.Shape()), low, high, box.Shape(), func(b *ir.Builder, at []*ir.Value) *ir.Value {
		at = slices.Clone(at)
		for dim, arg := range x.op.Body(0).Args() {
			if !arg.Unused() {
				at[dim] = linear.Atom(at[dim]).Add(Expr(box.Offsets[dim])).Emit(b)
			}
		}
		return b.CloneBody(x.op.Body(0), at...)[0]
	})
	return op.SetAttr("nofold", x.op.Attr("nofold"))
}

func notNegative(b *ir.Builder, e linear.Expr) linear.Expr {
	if e.IsConst() {
		return linear.Const(max(e.C, 0))
	}
	return linear.Atom(arith.Binary(b, arith.MaxSI, e.Emit(b), arith.Idx(b, 0)))
}

func (x boxed) packTile(b *ir.Builder, dest *ir.Value, tile []*Span) *ir.Op {
	from := shaped.Box(nil, Sizes(b, x.op.Arg(0)))
	for dim, d := range PackedDims(x.op) {
		span := tile[d.Outer]
		if span == nil {
			continue
		}
		offset, size := linear.Mul(b, Expr(span.Offset), Expr(d.Tile)), linear.Mul(b, Expr(span.Size), Expr(d.Tile))
		divides := d.Tile.Value == nil && multipleOf(Folded(from.Sizes[dim]), d.Tile.Static)
		if whole := Expr(from.Sizes[dim]); len(x.op.Group("padding_value")) > 0 && d.Inner >= 0 && (!divides || !x.op.Arg(1).Type().IsStatic()) {
			offset = linear.Min(b, offset, whole)
			size = linear.Min(b, whole.Sub(offset), size)
		}
		both := linear.EmitMixed(b, offset, size)
		from.Offsets[dim], from.Sizes[dim] = both[0], both[1]
	}
	return x.cloneOn(b, NewSlice(b, x.op.Arg(0), from, from.Shape()), dest)
}

// unpackTile unpacks the inner tiles that box touches. If box may start inside one, it then takes box from the result.
func (x boxed) unpackTile(b *ir.Builder, dest *ir.Value, box shaped.Slice, tile []*Span) (*ir.Op, *ir.Value) {
	from, within := shaped.Box(nil, Sizes(b, x.op.Arg(0))), shaped.Box(nil, box.Sizes)
	covering, aligned := slices.Clone(box.Sizes), true
	for dim, d := range PackedDims(x.op) {
		span := tile[dim]
		if span == nil {
			continue
		}
		first, skipped := span.Offset, shaped.Static(0)
		if d.Inner >= 0 {
			first = linear.EmitMixed(b, linear.FloorDiv(b, Expr(span.Offset), Expr(d.Tile)))[0]
		}
		if d.Tile.Value != nil || !MultipleOf(span.Offset, d.Tile.Static) {
			skipped, aligned = linear.EmitMixed(b, linear.Mod(b, Expr(span.Offset), Expr(d.Tile)))[0], false
		}
		within.Offsets[dim], covering[dim] = skipped, linear.EmitMixed(b, Expr(skipped).Add(Expr(span.Size)))[0]
		from.Offsets[d.Outer], from.Sizes[d.Outer] = first, CeilDiv(b, covering[dim], d.Tile)
	}
	source := NewSlice(b, x.op.Arg(0), from, from.Shape())
	if aligned {
		return x.cloneOn(b, source, NewSlice(b, dest, box, box.Shape())), nil
	}
	op := x.cloneOn(b, source, tensor.EmptyOf(b, dest.Type().Elem(), covering))
	return op, NewSlice(b, op.Result(0), within, within.Shape())
}

// MultipleOf reports whether an offset is known to be a multiple of n. It knows the steps of an scf.for.
func MultipleOf(offset shaped.Mixed, n int64) bool {
	if v := offset.Value; v != nil && v.Op() == nil && v.Index() == 0 && v.Block().Parent().Is(scf.For) {
		loop := v.Block().Parent()
		return multipleOf(shaped.Of(loop.Arg(0)), n) && multipleOf(shaped.Of(loop.Arg(2)), n)
	}
	return multipleOf(offset, n)
}

// softmaxTile computes whole rows, even if box has only a part of each.
func (x boxed) softmaxTile(b *ir.Builder, dest *ir.Value, box shaped.Slice, tile []*Span) (*ir.Op, *ir.Value) {
	along := int(x.op.IntAttr("dimension"))
	if tile[along] == nil {
		return x.cloneOn(b, NewSlice(b, x.op.Arg(0), box, box.Shape()), NewSlice(b, dest, box, box.Shape())), nil
	}
	rows, within := shaped.Box(slices.Clone(box.Offsets), slices.Clone(box.Sizes)), shaped.Box(nil, box.Sizes)
	rows.Offsets[along], rows.Sizes[along], within.Offsets[along] = shaped.Static(0), Size(b, x.op.Arg(0), along), box.Offsets[along]
	op := x.cloneOn(b, NewSlice(b, x.op.Arg(0), rows, rows.Shape()), tensor.EmptyOf(b, dest.Type().Elem(), rows.Sizes))
	return op, NewSlice(b, op.Result(0), within, within.Shape())
}
