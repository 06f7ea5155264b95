package calc

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// ordered creates a tm_tensor op, whose body takes two scalars of each of the given types.
func (g *Graph) ordered(def *ir.OpDef, ins, outs []*ir.Value, f func(a, b Scalar) Scalar, types ...array.DType) *ir.Op {
	op := g.b().NewGrouped(def, ir.TypesOf(outs), ins, outs)
	block := op.AddRegion().AddBlock()
	for _, t := range types {
		block.AddArg(elemType(t))
		block.AddArg(elemType(t))
	}
	p := g.point(block, nil, nil)
	p.b.New(tmtensor.Yield, nil, f(p.scalar(types[0], block.Arg(0)), p.scalar(types[0], block.Arg(1))).v)
	return op
}

// Scan returns the running combination along an axis. If it is exclusive, each element is left out of its own.
func (x *Tensor) Scan(combine Op, axis int, exclusive bool) *Tensor {
	if isEmpty(x.Shape) {
		return x
	}
	g := x.G
	start := g.Generate(With(x.Shape, axis), func(p *Point) Scalar { return p.identity(combine, x.Type) })
	op := g.ordered(tmtensor.Scan, []*ir.Value{x.value}, []*ir.Value{g.empty(x.Type, x.Shape), start.value},
		func(a, b Scalar) Scalar { return a.Apply(combine, b) }, x.Type)
	op.SetAttr("dimension", ir.IntAttr(ir.I64, int64(axis))).SetAttr("inclusive", ir.BoolAttr(!exclusive))
	return g.tensor(x.Type, x.Shape, op.Result(0))
}

// Iota returns the position of each element along an axis.
func (g *Graph) Iota(shape Shape, axis int) *Tensor {
	return g.Generate(shape, func(p *Point) Scalar { return p.Out[axis].To(array.I32) })
}

// Sort orders x along an axis, keeping ties as they were, and also returns where each element was.
func (x *Tensor) Sort(axis int, before func(a, b Scalar) Scalar) (sorted, positions *Tensor) {
	g := x.G
	if positions = g.Iota(x.Shape, axis); isEmpty(x.Shape) {
		return x, positions
	}
	op := g.ordered(tmtensor.Sort, nil, []*ir.Value{x.value, positions.value}, before, x.Type, array.I32)
	op.SetAttr("dimension", ir.IntAttr(ir.I64, int64(axis)))
	return g.tensor(x.Type, x.Shape, op.Result(0)), g.tensor(array.I32, x.Shape, op.Result(1))
}

// Scatter combines updates with slices of x, or with a zero Op replaces them. place gives the first depth indices of the
// slice for a position in batch, and updates has the shape of batch and then that of a slice.
func (x *Tensor) Scatter(combine Op, updates *Tensor, batch Shape, depth int, place func(p *Point, at []Scalar) []Scalar) *Tensor {
	Check(updates.Type == x.Type, "%v cannot be updated with %v", x, updates)
	g, count := x.G, size.Product(batch)
	if updates = updates.As(slices.Concat(batch, x.Shape[depth:])...); isEmpty(updates.Shape) {
		return x
	}
	indices := g.Generate(append(slices.Clone(batch), size.Of(depth)), func(p *Point) Scalar {
		at := place(p, slices.Clip(p.Out[:len(batch)]))
		index := at[0]
		for i := 1; i < depth; i++ {
			index = p.Out[len(batch)].Equal(i).Select(at[i], index)
		}
		return index.To(array.I32)
	}).Reshape(count, size.Of(depth))
	updates = updates.Reshape(slices.Concat(Shape{count}, x.Shape[depth:])...)
	op := g.ordered(tmtensor.Scatter, []*ir.Value{updates.value, indices.value}, []*ir.Value{x.value}, func(update, old Scalar) Scalar {
		if combine == (Op{}) {
			return update
		}
		return old.Apply(combine, update)
	}, x.Type)
	dims := make([]int64, depth)
	for i := range dims {
		dims[i] = int64(i)
	}
	op.SetAttr("dimension_map", ir.Array(ir.I64, dims...)).SetAttr("unique_indices", ir.BoolAttr(false))
	return g.tensor(x.Type, x.Shape, op.Result(0))
}

// Trues returns the flat positions at which x is true. The host must wait for their number.
func (x *Tensor) Trues() *Tensor {
	g, flags := x.G, x.To(array.Bool).Flat()
	ones := flags.To(array.I32)
	total, before := ones.Reduce(Add, 0), ones.Scan(Add, 0, true)
	count, known := g.known.element(total.value, []int64{0}, demandFuel)
	if !known {
		count = g.known.readBack(total.value, []int64{0}, 0, 1<<31-1)
	}
	// The others go to one more place at the end.
	return g.Fill(array.I32, Shape{count.Plus(1)}, 0).Scatter(Op{}, g.Iota(flags.Shape, 0), flags.Shape, 1, func(p *Point, at []Scalar) []Scalar {
		return []Scalar{p.At(flags, at...).Select(p.At(before, at...).To(Index), count)}
	}).Slice(0, size.Of(0), count)
}
