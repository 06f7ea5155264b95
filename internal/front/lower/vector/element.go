package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// point is a position in a vector or a buffer.
type point = []linear.Expr

// element emits the computation of one element of a value.
type element func(b *ir.Builder, at point) *ir.Value

func (l *lowering) small(shape []int64) bool {
	return ir.VectorType(ir.I1, shape...).NumElements() <= l.limit
}

func tensorFor(t *ir.Type) *ir.Type { return ir.TensorType(t.Elem(), t.Shape()...) }

func constants(values []int64) point {
	at := make(point, len(values))
	for i, n := range values {
		at[i] = linear.Const(n)
	}
	return at
}

// points returns all positions in a shape, in row-major order.
func points(shape []int64) []point {
	all := []point{nil}
	for _, size := range shape {
		var longer []point
		for _, at := range all {
			for i := range size {
				longer = append(longer, append(slices.Clip(at), linear.Const(i)))
			}
		}
		all = longer
	}
	return all
}

// define makes the value whose elements f computes stand for v, which may also be a scalar.
func (l *lowering) define(b *ir.Builder, v *ir.Value, f element) {
	switch t := v.Type(); {
	case !t.IsVector():
		v.ReplaceUses(f(b, nil))
	case l.small(t.Shape()):
		for _, at := range points(t.Shape()) {
			l.parts[v] = append(l.parts[v], f(b, at))
		}
	default:
		l.parts[v] = build.Elementwise(b, nil, tensor.NewEmpty(b, tensorFor(t)), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
			return f(b, linear.OfAll(build.Indices(b, t.Rank())))
		}).Results()
	}
}

// read returns an element of v. A scalar is all of its elements.
func (l *lowering) read(b *ir.Builder, v *ir.Value, at point) *ir.Value {
	t, parts := v.Type(), l.parts[v]
	switch {
	case !t.IsVector():
		return v
	case parts == nil:
		panic(b.Loc.Errorf("a %v that is an argument of a function or block is not supported", t))
	case !l.small(t.Shape()):
		return tensor.NewExtract(b, parts[0], linear.EmitAll(b, at)...)
	}
	return pick(b, parts, t.Shape(), at)
}

// pick chooses among scalars. A position outside the shape, which MLIR calls poison, gives any of them.
func pick(b *ir.Builder, scalars []*ir.Value, shape []int64, at point) *ir.Value {
	if len(shape) == 0 {
		return scalars[0]
	}
	row := func(i int64) *ir.Value {
		n := int64(len(scalars)) / shape[0]
		return pick(b, scalars[i*n:][:n], shape[1:], at[1:])
	}
	if at[0].IsConst() {
		return row(min(max(at[0].C, 0), shape[0]-1))
	}
	chosen, index := row(0), at[0].Emit(b)
	for i := int64(1); i < shape[0]; i++ {
		chosen = arith.Choose(b, arith.Compare(b, arith.EQ, index, arith.Idx(b, i)), row(i), chosen)
	}
	return chosen
}

// repeat runs body for each position in a shape, in row-major order, passing values from one run to the next.
func (l *lowering) repeat(b *ir.Builder, shape []int64, carried []*ir.Value,
	body func(b *ir.Builder, at point, carried []*ir.Value) []*ir.Value) []*ir.Value {
	if len(shape) == 0 || l.small(shape) {
		for _, at := range points(shape) {
			carried = body(b, at, carried)
		}
		return carried
	}
	var nest func(b *ir.Builder, at point, carried []*ir.Value) []*ir.Value
	nest = func(b *ir.Builder, at point, carried []*ir.Value) []*ir.Value {
		if len(at) == len(shape) {
			return body(b, at, carried)
		}
		return scf.NewFor(b, arith.Idx(b, 0), arith.Idx(b, shape[len(at)]), arith.Idx(b, 1), carried,
			func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
				return nest(b, append(slices.Clip(at), linear.Atom(i)), carried)
			}).Results()
	}
	return nest(b, nil, carried)
}

// accumulate is repeat for one value.
func (l *lowering) accumulate(b *ir.Builder, shape []int64, start *ir.Value, next func(b *ir.Builder, at point, sum *ir.Value) *ir.Value) *ir.Value {
	return l.repeat(b, shape, []*ir.Value{start}, func(b *ir.Builder, at point, carried []*ir.Value) []*ir.Value {
		return []*ir.Value{next(b, at, carried[0])}
	})[0]
}

// reader returns the function that reads one element of v.
func (l *lowering) reader(v *ir.Value, at point) func(b *ir.Builder) *ir.Value {
	return func(b *ir.Builder) *ir.Value { return l.read(b, v, at) }
}

// shifted returns at with offset added to its last coordinates.
func shifted(at, offset point) point {
	at = slices.Clone(at)
	for i := 1; i <= min(len(at), len(offset)); i++ {
		at[len(at)-i] = at[len(at)-i].Add(offset[len(offset)-i])
	}
	return at
}
