package tmtensor

import (
	"math"
	"slices"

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
	order := o.permutation(b)
	for _, v := range op.Args() {
		sorted = append(sorted, o.permute(b, v, order, v))
	}
	return sorted
}

// topK sorts the old values together with the input, and keeps the start of each row.
func topK(b *ir.Builder, op *ir.Op) []*ir.Value {
	ins, outs, dim := op.Group("inputs"), op.Group("outputs"), tmtensor.Dimension(op)
	assertSizes(b, outs[1], sizesOf(b, outs[0]), "output of indices")
	var indices *ir.Value
	if elem := outs[1].Type().Elem(); len(ins) == 2 {
		indices = ins[1]
		assertSizes(b, indices, sizesOf(b, ins[0]), "input of indices")
	} else {
		indices = generate(b, ins[0], elem, func(b *ir.Builder, at []*ir.Value) *ir.Value { return castIndex(b, at[dim], elem) })
	}
	o := ordering{body: op.Body(0), dim: dim, keys: []*ir.Value{concat(b, outs[0], ins[0], dim)}, ranks: concat(b, outs[1], indices, dim)}
	order := o.permutation(b)
	return []*ir.Value{o.permute(b, o.keys[0], order, outs[0]), o.permute(b, o.ranks, order, outs[1])}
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
	return tensor.NewExtract(b, v, with(at, o.dim, castIndex(b, position, ir.Index))...)
}

// permutation returns where each element of the sorted rows comes from. It is a bitonic network, with one launch for each step.
// To merge two sorted runs, the first step compares them mirrored, and later ones at half the distance each.
// Every exchange then puts the lesser element first, so a row needs no padding to a power of two.
func (o ordering) permutation(b *ir.Builder) *ir.Value {
	length, one := tensor.Size(b, o.keys[0], o.dim), arith.Idx(b, 1)
	identity := generate(b, o.keys[0], ir.I32, func(b *ir.Builder, at []*ir.Value) *ir.Value { return castIndex(b, at[o.dim], ir.I32) })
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
	var xs, ys []*ir.Value
	for _, key := range o.keys {
		xs, ys = append(xs, o.element(b, key, at, i)), append(ys, o.element(b, key, at, j))
	}
	result := arith.Compare(b, arith.SLT, i, j)
	if o.ranks != nil {
		x, y := o.element(b, o.ranks, at, i), o.element(b, o.ranks, at, j)
		result = arith.Choose(b, arith.Compare(b, arith.EQ, x, y), result, arith.Compare(b, arith.SLT, x, y))
	}
	return o.decide(b, xs, ys, o.decide(b, nanAsGreatest(b, xs), nanAsGreatest(b, ys), result))
}

// decide asks the body both ways round, so that it may be strict or not, and returns tie if the answers are the same.
func (o ordering) decide(b *ir.Builder, xs, ys []*ir.Value, tie *ir.Value) *ir.Value {
	ask := func(xs, ys []*ir.Value) *ir.Value {
		var args []*ir.Value
		for i := range xs {
			args = append(args, xs[i], ys[i])
		}
		return b.CloneBody(o.body, args...)[0]
	}
	forward, backward := ask(xs, ys), ask(ys, xs)
	return arith.Choose(b, arith.Compare(b, arith.EQ, forward, backward), tie, forward)
}

// nanAsGreatest turns a NaN into infinity and other floats into zero. A plain comparison finds a NaN
// tied with every number, which is no order; on these it puts a NaN above them, as PyTorch does.
func nanAsGreatest(b *ir.Builder, elems []*ir.Value) []*ir.Value {
	elems = slices.Clone(elems)
	for i, x := range elems {
		if t := x.Type(); t.IsFloat() {
			elems[i] = arith.Choose(b, arith.CompareF(b, arith.UNO, x, x), arith.Float(b, t, math.Inf(1)), arith.Zero(b, t))
		}
	}
	return elems
}
