package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func (l *lowering) constant(b *ir.Builder, op *ir.Op, dense *ir.DenseAttr) {
	result, t := op.Result(0), dense.Type
	if !l.small(t.Shape()) {
		asTensor := *dense
		asTensor.Type = tensorFor(t)
		l.parts[result] = []*ir.Value{arith.Const(b, &asTensor)}
		return
	}
	if dense.Data == nil {
		panic(op.Errorf("needs the resource %s, which the file lacks", dense.Resource))
	}
	for i := range int(t.NumElements()) {
		l.parts[result] = append(l.parts[result], arith.Const(b, dense.At(i)))
	}
}

func (l *lowering) fromElements(b *ir.Builder, op *ir.Op) {
	parts := op.Args()
	if t := op.Result(0).Type(); !l.small(t.Shape()) {
		parts = []*ir.Value{b.Value(tensor.FromElements, tensorFor(t), parts...)}
	}
	l.parts[op.Result(0)] = parts
}

func (l *lowering) elementwise(result *ir.Value) element {
	op, def := result.Op(), result.Op().Def
	if def == vector.FMA {
		def = math.Fma
	}
	return func(b *ir.Builder, at point) *ir.Value {
		args := op.Args()
		for i, v := range args {
			args[i] = l.read(b, v, at)
		}
		scalar := b.New(def, nil, args...)
		for _, v := range op.Results() {
			scalar.AddResults(v.Type().Elem())
		}
		for _, a := range op.Attrs() {
			scalar.SetAttr(a.Name, a.Value)
		}
		return scalar.Result(result.Index())
	}
}

// rearranged describes the ops that move elements, or make them from their position.
func (l *lowering) rearranged(result *ir.Value) element {
	switch op := result.Op(); op.Def {
	case vector.Step:
		return func(b *ir.Builder, at point) *ir.Value { return at[0].Emit(b) }
	case vector.ConstantMask:
		return boxMask(constants(ir.Ints(op.Attr("mask_dim_sizes"))))
	case vector.CreateMask:
		return boxMask(linear.OfAll(op.Args()))
	case vector.Insert:
		return l.inserted(op, position(op))
	case vector.InsertStridedSlice:
		return l.inserted(op, constants(ir.Ints(op.Attr("offsets"))))
	case vector.Shuffle:
		return l.shuffled(op)
	case vector.Interleave:
		return l.interleaved(op)
	case vector.BitCast:
		return l.bitCast(op)
	default:
		from := sourcePosition(result)
		return func(b *ir.Builder, at point) *ir.Value { return l.read(b, op.Arg(0), from(b, at)) }
	}
}

// sourcePosition returns where in its only vector operand an op finds each element of result.
func sourcePosition(result *ir.Value) func(b *ir.Builder, at point) point {
	op := result.Op()
	switch op.Def {
	case vector.Broadcast:
		shape := op.Arg(0).Type().Shape()
		return func(_ *ir.Builder, at point) point {
			from := make(point, len(shape))
			for d, n := range shape {
				if n > 1 {
					from[d] = at[len(at)-len(shape)+d]
				}
			}
			return from
		}
	case vector.Extract:
		return func(_ *ir.Builder, at point) point { return slices.Concat(position(op), at) }
	case vector.ExtractStridedSlice:
		offsets := make(point, result.Type().Rank())
		copy(offsets, constants(ir.Ints(op.Attr("offsets"))))
		return func(_ *ir.Builder, at point) point { return shifted(at, offsets) }
	case vector.Transpose:
		return func(_ *ir.Builder, at point) point {
			from := make(point, len(at))
			for i, d := range ir.Ints(op.Attr("permutation")) {
				from[d] = at[i]
			}
			return from
		}
	case vector.ShapeCast:
		return func(b *ir.Builder, at point) point {
			var place linear.Expr
			for d, n := range result.Type().Shape() {
				place = place.Scale(n).Add(at[d])
			}
			return linear.Delinearize(b, place, constants(op.Arg(0).Type().Shape()))
		}
	case vector.Deinterleave:
		return func(_ *ir.Builder, at point) point {
			lead, last := splitLast(at)
			return append(lead, last.Scale(2).Plus(int64(result.Index())))
		}
	}
	panic(op.Errorf("is not supported on vectors"))
}

// splitLast treats a vector of rank 0 as one of a single element.
func splitLast(at point) (lead point, last linear.Expr) {
	if len(at) == 0 {
		return nil, last
	}
	return slices.Clip(at[:len(at)-1]), at[len(at)-1]
}

// position returns that of a vector.extract or vector.insert, with 0 for poison.
func position(op *ir.Op) point {
	dynamic := op.Group("dynamic_position")
	var at point
	for _, n := range ir.Ints(op.Attr("static_position")) {
		if n == ir.Dynamic {
			at, dynamic = append(at, linear.Of(dynamic[0])), dynamic[1:]
		} else {
			at = append(at, linear.Const(max(n, 0)))
		}
	}
	return at
}

func boxMask(sizes point) element {
	return func(b *ir.Builder, at point) *ir.Value {
		var inside condition
		for d, i := range shifted(make(point, len(sizes)), at) {
			inside = inside.and(b, less(b, i, sizes[d]))
		}
		return inside.emit(b)
	}
}

// inserted describes the second operand of op with the first laid over it. Missing offsets are 0.
func (l *lowering) inserted(op *ir.Op, offsets point) element {
	part, whole := op.Arg(0), op.Arg(1)
	lead := whole.Type().Rank() - part.Type().Rank()
	sizes := constants(append(slices.Repeat([]int64{1}, lead), part.Type().Shape()...))
	return func(b *ir.Builder, at point) *ir.Value {
		var inside condition
		from := slices.Clone(at)
		for d, offset := range offsets {
			from[d] = at[d].Sub(offset)
			inside = inside.and(b, within(b, from[d], sizes[d]))
		}
		if !part.Type().IsVector() {
			return inside.choose(b, part, l.read(b, whole, at))
		}
		return inside.either(b, l.reader(part, from[lead:]), l.reader(whole, at))
	}
}

func (l *lowering) shuffled(op *ir.Op) element {
	mask := ir.Ints(op.Attr("mask"))
	rank, rows := op.Arg(0).Type().Rank(), linear.Const(vector.Rows(op.Arg(0).Type()))
	return func(b *ir.Builder, at point) *ir.Value {
		row := lookUp(b, mask, at[0])
		in := func(row linear.Expr) point { return append(point{row}, at[1:]...)[:rank] }
		return less(b, row, rows).either(b, l.reader(op.Arg(0), in(row)), l.reader(op.Arg(1), in(row.Sub(rows))))
	}
}

// lookUp returns entry i of a shuffle's mask, with 0 for poison.
func lookUp(b *ir.Builder, mask []int64, i linear.Expr) linear.Expr {
	if i.IsConst() {
		return linear.Const(max(mask[i.C], 0))
	}
	entries := make([]uint64, len(mask))
	for j, n := range mask {
		entries[j] = uint64(max(n, 0))
	}
	table := arith.Const(b, ir.Dense(ir.TensorType(ir.I32, int64(len(mask))), entries...))
	return linear.Atom(b.Value(arith.IndexCast, ir.Index, tensor.NewExtract(b, table, i.Emit(b))))
}

func (l *lowering) interleaved(op *ir.Op) element {
	two, rank := linear.Const(2), op.Arg(0).Type().Rank()
	return func(b *ir.Builder, at point) *ir.Value {
		lead, last := splitLast(at)
		from := append(lead, linear.FloorDiv(b, last, two))[:rank]
		return less(b, linear.Mod(b, last, two), linear.Const(1)).choose(b, l.read(b, op.Arg(0), from), l.read(b, op.Arg(1), from))
	}
}

func (l *lowering) bitCast(op *ir.Op) element {
	source, from, to := op.Arg(0), op.Arg(0).Type().Elem(), op.Result(0).Type().Elem()
	narrow, wide := min(from.Width(), to.Width()), max(from.Width(), to.Width())
	if narrow == 0 || wide%narrow != 0 || from == ir.Index || to == ir.Index {
		panic(op.Errorf("is not supported between %v and %v", from, to))
	}
	pieces, word := int64(wide/narrow), ir.IntType(wide, ir.Signless)
	shift := func(b *ir.Builder, def *ir.OpDef, v *ir.Value, piece linear.Expr) *ir.Value {
		return arith.Binary(b, def, v, b.Value(arith.IndexCast, word, piece.Scale(int64(narrow)).Emit(b)))
	}
	bits := func(b *ir.Builder, at point) *ir.Value {
		return reinterpret(b, l.read(b, source, at), ir.IntType(from.Width(), ir.Signless))
	}
	return func(b *ir.Builder, at point) *ir.Value {
		lead, last := splitLast(at)
		switch {
		case pieces == 1:
			return reinterpret(b, l.read(b, source, at), to)
		case from.Width() == wide:
			whole := bits(b, append(lead, linear.FloorDiv(b, last, linear.Const(pieces))))
			piece := shift(b, arith.ShRUI, whole, linear.Mod(b, last, linear.Const(pieces)))
			return reinterpret(b, b.Value(arith.TruncI, ir.IntType(narrow, ir.Signless), piece), to)
		}
		return reinterpret(b, l.accumulate(b, []int64{pieces}, arith.Zero(b, word), func(b *ir.Builder, i point, sum *ir.Value) *ir.Value {
			piece := b.Value(arith.ExtUI, word, bits(b, append(lead, last.Scale(pieces).Add(i[0]))))
			return arith.Binary(b, arith.OrI, sum, shift(b, arith.ShLI, piece, i[0]))
		}), to)
	}
}

func reinterpret(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return b.Value(arith.Bitcast, t, v)
}
