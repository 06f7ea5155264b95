package calc

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// Point is one point of a nest of loops. What its body reads becomes the operands of a linalg.generic.
type Point struct {
	// Out has the position in the result, and Over that in the loops that are reduced.
	Out, Over []Scalar
	g         *Graph
	b         *ir.Builder
	loops     Shape
	inputs    []*ir.Value
	maps      []*ir.AffineMap
}

// Body computes the element, or the term of a reduction, at a point.
type Body func(p *Point) Scalar

func (g *Graph) point(block *ir.Block, shape, over Shape) *Point {
	p := &Point{g: g, b: ir.AtEnd(block, g.b().Loc), loops: slices.Concat(shape, over)}
	Check(len(p.loops) <= maxRank, "it would take more than %d loops", maxRank)
	all := make([]Scalar, len(p.loops))
	for loop := range all {
		all[loop] = Scalar{P: p, affine: ir.Dim(loop), loop: true}
	}
	p.Out, p.Over = slices.Clip(all[:len(shape)]), all[len(shape):]
	return p
}

// At returns an element of x. An axis whose index is a loop's must have that loop's size. Any other index must be inside.
func (p *Point) At(x *Tensor, at ...Scalar) Scalar {
	Check(len(at) == x.Rank(), "%v must have %d axes", x, len(at))
	exprs, mapped := make([]*ir.AffineExpr, len(at)), true
	for axis, i := range at {
		if exprs[axis] = i.affine; i.affine == nil {
			mapped = false
		} else if loop, ok := i.affine.AsDim(); i.loop {
			p.g.Require(x.Shape[axis].Equal(p.loops[loop]), "axis %d of %v must have the size %v", axis, x, p.loops[loop])
		} else if ok && x.Shape[axis] != p.loops[loop] {
			mapped = false
		}
	}
	switch a := x.Data(); {
	case isEmpty(x.Shape):
		return p.Of(x.Type, 0)
	case a != nil && a.Len() == 1:
		return p.scalar(x.Type, arith.Bits(p.b, elemType(x.Type), a.Bits(0)))
	case mapped:
		return p.scalar(x.Type, p.read(x.value, ir.Map(len(p.loops), 0, exprs...)))
	}
	values := make([]*ir.Value, len(at))
	for axis, i := range at {
		values[axis] = i.value()
	}
	return p.scalar(x.Type, tensor.NewExtract(p.b, x.value, values...))
}

func (p *Point) read(v *ir.Value, m *ir.AffineMap) *ir.Value {
	p.inputs, p.maps = append(p.inputs, v), append(p.maps, m)
	return p.b.Block().AddArg(v.Type().Elem())
}

// Spread is At for an x that is broadcast: it takes the last of the indices, and repeats an axis of size 1.
func (p *Point) Spread(x *Tensor, at ...Scalar) Scalar {
	Check(x.Rank() <= len(at), "%v must have at most %d axes", x, len(at))
	at = slices.Clone(at[len(at)-x.Rank():])
	for axis, have := range x.Shape {
		if !at[axis].loop {
			continue
		}
		loop, _ := at[axis].affine.AsDim()
		switch want := p.loops[loop]; {
		case !have.MayStretch(want):
		case have.Is(1):
			at[axis] = p.Index(0)
		default:
			p.g.Require(have.Equal(want).Or(have.Equal(size.Of(1))), "axis %d of %v must have the size %v or 1", axis, x, want)
			at[axis] = at[axis].Mul(have.Equal(size.Of(1)).Not())
		}
	}
	return p.At(x, at...)
}

// Generate returns the tensor whose elements body computes.
func (g *Graph) Generate(shape Shape, body Body) *Tensor { return g.Reduce(shape, nil, Op{}, body) }

// Reduce returns the tensor whose elements combine what body computes along the loops over.
func (g *Graph) Reduce(shape, over Shape, combine Op, body Body) *Tensor {
	block := ir.NewBlock()
	p := g.point(block, shape, over)
	term := body(p)
	if term.Type == Index {
		term = term.To(array.I64)
	}
	dtype := term.Type
	p.b.New(linalg.Yield, nil, term.value())

	var init *ir.Value
	switch t := tensorType(dtype, shape); {
	case isEmpty(shape) && t.IsStatic():
		discard(block)
		return g.Constant(&array.Array{DType: dtype, Shape: staticDims(shape)})
	case len(over) == 0:
		init = g.empty(dtype, shape)
	default:
		init = g.Generate(shape, func(p *Point) Scalar { return p.identity(combine, dtype) }).value
	}
	if isEmpty(over) {
		discard(block)
		return g.tensor(dtype, shape, init)
	}
	// As in linalg's pooling ops, an operand that is never read gives a size to the loops that lack one.
	if loops := p.unsized(len(shape)); len(loops) > 0 {
		p.read(g.empty(dtype, Pick(p.loops, loops)), ir.Projection(len(p.loops), loops...))
	}
	maps := append(p.maps, ir.Projection(len(p.loops), Span(0, len(shape))...))
	iterators := append(slices.Repeat([]linalg.Iterator{linalg.Parallel}, len(shape)), slices.Repeat([]linalg.Iterator{linalg.Reduction}, len(over))...)
	op := linalg.NewGeneric(g.b(), p.inputs, []*ir.Value{init}, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		yields := b.MoveBody(block, args[:len(p.inputs)]...)
		if len(over) > 0 {
			yields[0] = arith.Binary(b, combine.of(dtype), args[len(p.inputs)], yields[0])
		}
		return yields
	})
	return g.tensor(dtype, shape, op.Result(0))
}

// unsized returns the loops from first on that no axis of an operand follows.
func (p *Point) unsized(first int) []int {
	return slices.DeleteFunc(Span(first, len(p.loops)), func(loop int) bool {
		return slices.ContainsFunc(p.maps, func(m *ir.AffineMap) bool {
			return slices.ContainsFunc(m.Results, func(e *ir.AffineExpr) bool { d, ok := e.AsDim(); return ok && d == loop })
		})
	})
}

func (p *Point) identity(combine Op, t array.DType) Scalar {
	if combine == Add {
		return p.Of(t, 0) // the identity is -0, which an empty sum should not show
	}
	value := arith.Identity(combine.of(t), elemType(t))
	Check(value != nil, "it does not take %s", t.NumpyName())
	return p.scalar(t, arith.Const(p.b, value))
}

// discard ends the uses that a block makes of other values.
func discard(block *ir.Block) {
	for block.Last() != nil {
		block.Last().Erase()
	}
}

func staticDims(shape Shape) []int {
	dims := make([]int, len(shape))
	for axis, s := range shape {
		dims[axis] = Static(s)
	}
	return dims
}

// Static returns a size that must be known when compiling.
func Static(s size.Size) int {
	n, ok := s.Const()
	Check(ok, "the size %v must be known when compiling; fix the model's dimensions", s)
	return int(n)
}

// Span returns from, from+1, ..., to-1.
func Span(from, to int) (numbers []int) {
	for i := from; i < to; i++ {
		numbers = append(numbers, i)
	}
	return numbers
}

// Pick returns the elements of list at the given positions.
func Pick[E any](list []E, positions []int) []E {
	picked := make([]E, len(positions))
	for i, at := range positions {
		picked[i] = list[at]
	}
	return picked
}

// With returns a copy of list that has others in place of element i.
func With[E any](list []E, i int, others ...E) []E {
	return slices.Concat(list[:i], others, list[i+1:])
}

// Broadcast returns the shape that others give together, as in numpy.
func Broadcast(shapes ...Shape) (joint Shape) {
	for _, shape := range shapes {
		joint = append(slices.Repeat(Dims(1), max(len(shape)-len(joint), 0)), joint...)
		for axis, s := range shape {
			at := len(joint) - len(shape) + axis
			joint[at] = joint[at].Broadcast(s)
		}
	}
	return joint
}

// Map broadcasts tensors against each other, and applies f to their elements.
func Map(f func(e []Scalar) Scalar, xs ...*Tensor) *Tensor {
	var shape Shape
	for _, x := range xs {
		shape = Broadcast(shape, x.Shape)
	}
	return xs[0].G.Generate(shape, func(p *Point) Scalar {
		elements := make([]Scalar, len(xs))
		for i, x := range xs {
			elements[i] = p.Spread(x, p.Out...)
		}
		return f(elements)
	})
}

// Map applies f to each element.
func (x *Tensor) Map(f func(Scalar) Scalar) *Tensor {
	return Map(func(e []Scalar) Scalar { return f(e[0]) }, x)
}

// Zip is Map for two tensors.
func (x *Tensor) Zip(y *Tensor, f func(a, b Scalar) Scalar) *Tensor {
	return Map(func(e []Scalar) Scalar { return f(e[0], e[1]) }, x, y)
}

// Apply returns op of x and y, which are broadcast. A nil y leaves x as it is.
func (x *Tensor) Apply(op Op, y *Tensor) *Tensor {
	if y == nil {
		return x
	}
	return x.Zip(y, func(a, b Scalar) Scalar { return a.Apply(op, b) })
}

// Scale multiplies each element.
func (x *Tensor) Scale(factor float64) *Tensor {
	if factor == 1 {
		return x
	}
	return x.Map(func(e Scalar) Scalar { return e.Mul(factor) })
}

// To converts each element. x may be nil.
func (x *Tensor) To(t array.DType) *Tensor {
	if x == nil || x.Type == t {
		return x
	}
	return x.Map(func(e Scalar) Scalar { return e.To(t) })
}

// Wide returns x in the type that formulas on it are computed in.
func (x *Tensor) Wide() *Tensor { return x.To(Wide(x.Type)) }

// Fill returns a tensor with one value.
func (g *Graph) Fill(dtype array.DType, shape Shape, value Operand) *Tensor {
	return g.Generate(shape, func(p *Point) Scalar { return p.Of(dtype, value) })
}

// Others returns the axes of x that are not listed.
func (x *Tensor) Others(axes ...int) []int {
	return slices.DeleteFunc(Span(0, x.Rank()), func(axis int) bool { return slices.Contains(axes, axis) })
}

// Along reduces the axes of x, which the result lacks. term gets a position in x.
func (x *Tensor) Along(axes []int, combine Op, term func(p *Point, at []Scalar) Scalar) *Tensor {
	kept, axes := x.Others(axes...), slices.Sorted(slices.Values(axes))
	return x.G.Reduce(Pick(x.Shape, kept), Pick(x.Shape, axes), combine, func(p *Point) Scalar {
		at := make([]Scalar, x.Rank())
		for i, index := range slices.Concat(p.Out, p.Over) {
			at[slices.Concat(kept, axes)[i]] = index
		}
		return term(p, at)
	})
}

// Reduce combines the elements along some axes, which the result keeps with size 1.
func (x *Tensor) Reduce(combine Op, axes ...int) *Tensor {
	return x.Along(axes, combine, func(p *Point, at []Scalar) Scalar { return p.At(x, at...) }).Unsqueeze(axes...)
}
