package calc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// Transpose returns the tensor whose axis i is order[i] of x.
func (x *Tensor) Transpose(order ...int) *Tensor {
	Check(len(order) == x.Rank(), "the order %v does not fit %v", order, x)
	if slices.IsSorted(order) {
		return x
	}
	return x.G.Generate(Pick(x.Shape, order), func(p *Point) Scalar {
		at := make([]Scalar, len(order))
		for i, axis := range order {
			at[axis] = p.Out[i]
		}
		return p.At(x, at...)
	})
}

// Move returns x with one axis at another position.
func (x *Tensor) Move(from, to int) *Tensor {
	return x.Transpose(slices.Insert(x.Others(from), to, from)...)
}

// Expand broadcasts x to a shape.
func (x *Tensor) Expand(shape ...size.Size) *Tensor {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	return x.G.Generate(shape, func(p *Point) Scalar { return p.Spread(x, p.Out...) })
}

// Unsqueeze inserts axes of size 1, which are the given axes of the result.
func (x *Tensor) Unsqueeze(axes ...int) *Tensor {
	shape := slices.Clone(x.Shape)
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		shape = slices.Insert(shape, axis, size.Of(1))
	}
	return x.Reshape(shape...)
}

// Squeeze removes axes, which must have size 1.
func (x *Tensor) Squeeze(axes ...int) *Tensor {
	shape := slices.Clone(x.Shape)
	for _, axis := range axes {
		shape[axis] = size.Of(1)
	}
	return x.As(shape...).Reshape(Pick(shape, x.Others(axes...))...)
}

// Flat returns x with one axis.
func (x *Tensor) Flat() *Tensor { return x.Reshape(size.Product(x.Shape)) }

// Unflatten splits an axis in two, of which the first has the size n.
func (x *Tensor) Unflatten(axis int, n size.Size) *Tensor {
	return x.Reshape(With(x.Shape, axis, n, x.Shape[axis].FloorDiv(n))...)
}

// Join merges an axis with the one after it.
func (x *Tensor) Join(axis int) *Tensor {
	return x.Reshape(slices.Concat(x.Shape[:axis], Shape{x.Shape[axis].Mul(x.Shape[axis+1])}, x.Shape[axis+2:])...)
}

func longAxes(shape Shape) []int {
	return slices.DeleteFunc(Span(0, len(shape)), func(axis int) bool { return shape[axis].Is(1) })
}

// Reshape returns the same elements, in row-major order, in another shape.
func (x *Tensor) Reshape(shape ...size.Size) *Tensor {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	g, t := x.G, tensorType(x.Type, shape)
	g.requireShape(shape)
	g.Require(size.Product(x.Shape).Equal(size.Product(shape)), "the elements of %v do not fit the shape %v", x, shape)
	from, to := longAxes(x.Shape), longAxes(shape)
	switch a := x.Data(); {
	case a != nil && t.IsStatic():
		a.Shape = staticDims(shape)
		return g.Constant(a)
	case isEmpty(shape) || isEmpty(x.Shape):
		return g.Fill(x.Type, shape, 0)
	case len(to) == 0 && len(from) > 0:
		return x.As(slices.Repeat(Dims(1), x.Rank())...).Reshape(shape...)
	case len(from) == 0, slices.Equal(Pick(x.Shape, from), Pick(shape, to)):
		// A copy fuses with its neighbours, which a view does not.
		return g.Generate(shape, func(p *Point) Scalar {
			at := slices.Repeat([]Scalar{p.Index(0)}, x.Rank())
			for i, axis := range from {
				at[axis] = p.Out[to[i]]
			}
			return p.At(x, at...)
		})
	}
	joined, split := matchGroups(x.Shape, shape)
	v := x.value
	if len(joined) < x.Rank() {
		v = shaped.NewCollapse(g.b(), tensor.CollapseShape, t.WithShape(shaped.Collapsed(v.Type().Shape(), joined)...), v, joined)
	}
	if v = g.cast(v, t.WithShape(shaped.Collapsed(t.Shape(), split)...)); len(split) < len(shape) {
		v = shaped.NewExpand(g.b(), tensor.ExpandShape, t, v, split, g.mixed(shape))
	}
	return g.tensor(x.Type, shape, v)
}

// matchGroups cuts two shapes into as many runs of axes as it can, such that runs at the same place have as many elements.
func matchGroups(a, b Shape) (inA, inB [][]int) {
	i, j := 0, 0
	for endA := 1; endA < len(a); endA++ {
		for endB := j + 1; endB < len(b); endB++ {
			if size.Product(a[i:endA]) == size.Product(b[j:endB]) {
				inA, inB, i, j = append(inA, Span(i, endA)), append(inB, Span(j, endB)), endA, endB
				break
			}
		}
	}
	// If the first runs may be empty, equal totals say nothing of the last.
	if size.Product(a[i:]) != size.Product(b[j:]) && !size.Product(a[:i]).Equal(size.Of(0)).Is(0) {
		inA, inB, i, j = nil, nil, 0, 0
	}
	return append(inA, Span(i, len(a))), append(inB, Span(j, len(b)))
}

// Slice returns count elements from start along an axis.
func (x *Tensor) Slice(axis int, start, count size.Size) *Tensor {
	return x.Stride(axis, start, count, 1)
}

// Stride is Slice with a step, which may be negative.
func (x *Tensor) Stride(axis int, start, count size.Size, step int) *Tensor {
	g, shape := x.G, With(x.Shape, axis, count)
	switch {
	case start.Is(0) && count == x.Shape[axis] && step == 1:
		return x
	case isEmpty(shape):
		return g.Fill(x.Type, shape, 0)
	case step < 0:
		return g.Generate(shape, func(p *Point) Scalar { return p.At(x, With(p.Out, axis, p.Out[axis].Mul(step).Add(start))...) })
	}
	g.Require(size.Of(0).AtMost(start).Mul(start.Add(count.Plus(-1).Times(step)).Less(x.Shape[axis])).Or(count.Equal(size.Of(0))),
		"%v elements from %v are not inside axis %d of %v", count, start, axis, x)
	box := shaped.Box(g.mixed(With(make(Shape, x.Rank()), axis, start)), g.mixed(shape))
	box.Strides[axis] = shaped.Static(int64(step))
	return g.tensor(x.Type, shape, box.New(g.b(), tensor.ExtractSlice, []*ir.Type{tensorType(x.Type, shape)}, x.value).Result(0))
}

// Row returns the elements at one position along an axis, which the result lacks.
func (x *Tensor) Row(axis int, at size.Size) *Tensor {
	return x.Slice(axis, at, size.Of(1)).Squeeze(axis)
}

// Flip reverses an axis.
func (x *Tensor) Flip(axis int) *Tensor {
	return x.Stride(axis, x.Shape[axis].Plus(-1), x.Shape[axis], -1)
}

// Pad adds copies of value, which has no axes, before and after each axis. A negative count takes elements away.
func (x *Tensor) Pad(before, after Shape, value *Tensor) *Tensor {
	Check(value.Type == x.Type, "%v cannot be padded with %v", x, value)
	g, zero := x.G, size.Of(0)
	shape, low, high := make(Shape, x.Rank()), make(Shape, x.Rank()), make(Shape, x.Rank())
	for axis, n := range x.Shape {
		shape[axis], low[axis], high[axis] = n.Add(before[axis]).Add(after[axis]), before[axis].Max(zero), after[axis].Max(zero)
	}
	padded := make(Shape, x.Rank())
	for axis, n := range x.Shape {
		padded[axis] = n.Add(low[axis]).Add(high[axis])
	}
	switch t := tensorType(x.Type, padded); {
	case isEmpty(x.Shape):
		return value.Expand(shape...)
	case !slices.Equal(padded, x.Shape):
		block := ir.NewBlock()
		p := g.point(block, nil, nil)
		if a := value.Data(); a != nil {
			p.b.New(tensor.Yield, nil, p.At(value).v)
		} else {
			p.b.New(tensor.Yield, nil, tensor.NewExtract(p.b, value.value))
		}
		op := tensor.NewPad(g.b(), x.value, g.mixed(low), g.mixed(high), t.Shape(), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
			return b.MoveBody(block)[0]
		})
		x = g.tensor(x.Type, padded, op.Result(0))
	}
	for axis := range shape {
		x = x.Slice(axis, low[axis].Sub(before[axis]), shape[axis])
	}
	return x
}

// Resized cuts or pads the end of an axis.
func (x *Tensor) Resized(axis int, n size.Size, value float64) *Tensor {
	none := make(Shape, x.Rank())
	return x.Pad(none, With(none, axis, n.Sub(x.Shape[axis])), x.G.Number(x.Type, value))
}

// Concat joins tensors along an axis. Those that are nil are left out.
func Concat(axis int, parts ...*Tensor) *Tensor {
	parts = slices.DeleteFunc(slices.Clone(parts), func(x *Tensor) bool { return x == nil })
	head := parts[0]
	// Exporters join the empty tensor of one axis to any other.
	parts = slices.DeleteFunc(parts, func(x *Tensor) bool {
		return x.Rank() == 1 && isEmpty(x.Shape) || axis < x.Rank() && x.Shape[axis].Is(0)
	})
	if len(parts) == 0 {
		return head
	}
	head = parts[0]
	Check(axis < head.Rank(), "%v has no axis %d", head, axis)
	g, shape := head.G, With(head.Shape, axis, size.Of(0))
	for _, x := range parts {
		Check(x.Rank() == head.Rank() && x.Type == head.Type, "%v and %v cannot be joined", head, x)
		for _, other := range x.Others(axis) {
			shape[other] = g.Same(shape[other], x.Shape[other])
		}
		shape[axis] = shape[axis].Add(x.Shape[axis])
	}
	if len(parts) == 1 {
		return head
	}
	if isEmpty(shape) {
		return g.Fill(head.Type, shape, 0)
	}
	values, static := make([]*ir.Value, len(parts)), slices.Clone(tensorType(head.Type, shape).Shape())
	for i, x := range parts {
		if values[i] = x.As(With(shape, axis, x.Shape[axis])...).value; values[i].Type().Shape()[axis] == ir.Dynamic {
			static[axis] = ir.Dynamic
		}
	}
	op := g.b().New(tensor.Concat, []*ir.Type{head.value.Type().WithShape(static...)}, values...)
	return g.tensor(head.Type, shape, op.SetAttr("dim", ir.IntAttr(ir.I64, int64(axis))).Result(0))
}
