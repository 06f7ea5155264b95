package tmtensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// ordering sorts rows of tensors by the body of a sort or topk.
type ordering struct {
	body *ir.Block
	dim  int
	// keys are the tensors that the body compares.
	keys []*ir.Value
	// ranks, if not nil, decides ties before the positions do.
	ranks *ir.Value
}

func sort(b *ir.Builder, op *ir.Op) (sorted []*ir.Value) {
	for _, v := range op.Args()[1:] {
		assertSizes(b, v, sizesOf(b, op.Arg(0)), "output")
	}
	o := ordering{body: op.Body(0), dim: tmtensor.Dimension(op), keys: op.Args()}
	k := usedLength(op, o.dim)
	order := o.first(b, k)
	for i, v := range op.Args() {
		for _, use := range slices.Collect(op.Result(i).Uses()) {
			if use.Op.Is(tensor.Dim) {
				use.Op.SetArg(0, v)
			}
		}
		sorted = append(sorted, o.permute(b, v, order, o.start(b, v, k)))
	}
	return sorted
}

// usedLength returns how many elements at the start of each row are taken from the results of a sort, or ir.Dynamic if all may be.
func usedLength(op *ir.Op, dim int) (k int64) {
	for _, result := range op.Results() {
		for use := range result.Uses() {
			if use.Op.Is(tensor.Dim) {
				continue
			}
			if !use.Op.Is(tensor.ExtractSlice) {
				return ir.Dynamic
			}
			slice := shaped.SliceOf(use.Op)
			offset, size := greatest(slice.Offsets[dim]), greatest(slice.Sizes[dim])
			if slice.Strides[dim].Static != 1 || offset >= linear.MaxSize || size >= linear.MaxSize {
				return ir.Dynamic
			}
			k = max(k, offset+size)
		}
	}
	if length := op.Arg(0).Type().Shape()[dim]; k == 0 || length != ir.Dynamic && k >= length {
		return ir.Dynamic
	}
	return k
}

func greatest(m shaped.Mixed) int64 {
	if m.Static != ir.Dynamic {
		return m.Static
	}
	return max(0, linear.Atom(m.Value).Bounds().Hi)
}

// topK orders the old values together with the best of the input, and keeps the start of each row.
func topK(b *ir.Builder, op *ir.Op) []*ir.Value {
	ins, outs, dim := op.Group("inputs"), op.Group("outputs"), tmtensor.Dimension(op)
	assertSizes(b, outs[1], sizesOf(b, outs[0]), "output of indices")
	o := ordering{body: op.Body(0), dim: dim, keys: ins[:1]}
	var indices *ir.Value
	if elem := outs[1].Type().Elem(); len(ins) == 2 {
		indices, o.ranks = ins[1], ins[1]
		assertSizes(b, indices, sizesOf(b, ins[0]), "input of indices")
	} else {
		indices = generate(b, ins[0], elem, func(b *ir.Builder, at []*ir.Value) *ir.Value { return arith.CastIndex(b, at[dim], elem) })
		if elem != ir.Index && elem.Width() < 32 {
			o.ranks = indices // they may wrap
		}
	}
	values, k := ins[0], outs[0].Type().Shape()[dim]
	if _, ok := newSelection(values.Type(), dim, k); ok {
		order, like := o.first(b, k), o.start(b, values, k)
		values, indices = o.permute(b, values, order, like), o.permute(b, indices, order, like)
	}
	o.keys, o.ranks = []*ir.Value{concat(b, outs[0], values, dim)}, concat(b, outs[1], indices, dim)
	order := o.first(b, k)
	return []*ir.Value{o.permute(b, o.keys[0], order, outs[0]), o.permute(b, o.ranks, order, outs[1])}
}

// first returns where the first k elements of the sorted rows come from, or all if k is ir.Dynamic. Its rows may be longer.
func (o ordering) first(b *ir.Builder, k int64) *ir.Value {
	t := o.keys[0].Type()
	longest := t.Shape()[o.dim]
	if k == ir.Dynamic {
		k = longest
	}
	s, ok := newSelection(t, o.dim, k)
	if !ok {
		return o.permutation(b)
	}
	if longest == ir.Dynamic {
		longest = linear.MaxSize
	}
	return s.positions(b, o.row(), longest)
}

// start returns a tensor in the shape of the first k elements of each row of v, or of as many as there are.
func (o ordering) start(b *ir.Builder, v *ir.Value, k int64) *ir.Value {
	if k == ir.Dynamic {
		return v
	}
	n := linear.Min(b, linear.Of(tensor.Size(b, v, o.dim)), linear.Const(k))
	return selection{dim: o.dim}.empty(b, v, n, ir.I32)
}

func concat(b *ir.Builder, x, y *ir.Value, dim int) *ir.Value {
	shape := slices.Clone(x.Type().Shape())
	shape[dim] = shaped.Add(shape[dim], y.Type().Shape()[dim])
	op := b.New(tensor.Concat, []*ir.Type{x.Type().WithShape(shape...)}, x, y)
	return op.SetAttr("dim", ir.IntAttr(ir.I64, int64(dim))).Result(0)
}

// permute returns the elements of v in the given order, as many as fit in the shape of like.
func (o ordering) permute(b *ir.Builder, v, order, like *ir.Value) *ir.Value {
	return generate(b, like, v.Type().Elem(), func(b *ir.Builder, at []*ir.Value) *ir.Value {
		return o.element(b, v, at, tensor.NewExtract(b, order, at...))
	})
}

// element reads v at a position in the row of at.
func (o ordering) element(b *ir.Builder, v *ir.Value, at []*ir.Value, position *ir.Value) *ir.Value {
	return tensor.NewExtract(b, v, with(at, o.dim, arith.CastIndex(b, position, ir.Index))...)
}

// permutation returns where each element of the sorted rows comes from. It is a bitonic network, with one launch for each step.
// To merge two sorted runs, the first step compares them mirrored, and later ones at half the distance each.
// Every exchange then puts the lesser element first, so a row needs no padding to a power of two.
func (o ordering) permutation(b *ir.Builder) *ir.Value {
	length, one := tensor.Size(b, o.keys[0], o.dim), arith.Idx(b, 1)
	identity := generate(b, o.keys[0], ir.I32, func(b *ir.Builder, at []*ir.Value) *ir.Value { return arith.CastIndex(b, at[o.dim], ir.I32) })
	return scf.NewWhile(b, []*ir.Value{identity, one, one},
		func(b *ir.Builder, state []*ir.Value) (*ir.Value, []*ir.Value) {
			return arith.Compare(b, arith.SLT, state[1], length), state
		},
		func(b *ir.Builder, state []*ir.Value) []*ir.Value {
			order, run, distance := state[0], state[1], state[2]
			twice := arith.Binary(b, arith.AddI, run, run)
			mask := arith.Choose(b, arith.Compare(b, arith.EQ, distance, run), arith.Binary(b, arith.SubI, twice, one), distance)
			merged := arith.Compare(b, arith.EQ, distance, one)
			return []*ir.Value{
				o.exchange(b, order, mask, length),
				arith.Choose(b, merged, twice, run),
				arith.Choose(b, merged, twice, arith.Binary(b, arith.ShRUI, distance, one)),
			}
		}).Result(0)
}

// exchange orders each pair of positions that differ in the bits of mask.
func (o ordering) exchange(b *ir.Builder, order, mask, length *ir.Value) *ir.Value {
	return generate(b, o.keys[0], ir.I32, func(b *ir.Builder, at []*ir.Value) *ir.Value {
		here := at[o.dim]
		partner := arith.Binary(b, arith.XOrI, here, mask)
		partner = arith.Choose(b, arith.Compare(b, arith.ULT, partner, length), partner, here)
		mine, theirs := tensor.NewExtract(b, order, at...), o.element(b, order, at, partner)
		keep := arith.Compare(b, arith.EQ, o.precedes(b, at, mine, theirs), arith.Compare(b, arith.ULT, here, partner))
		return arith.Choose(b, keep, mine, theirs)
	})
}

// precedes says whether the element at position i belongs before that at j. Of two positions, exactly one does.
func (o ordering) precedes(b *ir.Builder, at []*ir.Value, i, j *ir.Value) *ir.Value {
	r := o.row()
	var xs, ys []*ir.Value
	for _, key := range r.keys {
		xs, ys = append(xs, o.element(b, key, at, i)), append(ys, o.element(b, key, at, j))
	}
	return r.precedes(b, r.encode(b, xs), r.encode(b, ys), arith.Compare(b, arith.SLT, i, j))
}
