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

// condition is an i1, or is decided already and has no value.
type condition struct {
	value *ir.Value
	never bool
}

func conditionOf(v *ir.Value) condition {
	if n, ok := v.ConstantInt(); ok {
		return condition{never: n == 0}
	}
	return condition{value: v}
}

// maskAt returns an element of a mask, which may be nil.
func (l *lowering) maskAt(b *ir.Builder, mask *ir.Value, at point) condition {
	if mask == nil {
		return condition{}
	}
	return conditionOf(l.read(b, mask, at))
}

func less(b *ir.Builder, x, y linear.Expr) condition {
	if r := y.Sub(x).Bounds(); r.Lo > 0 || r.Hi <= 0 {
		return condition{never: r.Hi <= 0}
	}
	return condition{value: arith.Compare(b, arith.SLT, x.Emit(b), y.Emit(b))}
}

// within tests that x is in [0, size).
func within(b *ir.Builder, x, size linear.Expr) condition {
	return less(b, linear.Const(-1), x).and(b, less(b, x, size))
}

func (c condition) and(b *ir.Builder, d condition) condition {
	switch {
	case c.never || d.value == nil && !d.never:
		return c
	case d.never || c.value == nil:
		return d
	}
	return condition{value: arith.Binary(b, arith.AndI, c.value, d.value)}
}

// emit returns c as an i1.
func (c condition) emit(b *ir.Builder) *ir.Value {
	if c.value == nil {
		return arith.Const(b, ir.BoolAttr(!c.never))
	}
	return c.value
}

// guard runs then only if c holds, and else gives the values of otherwise.
func (c condition) guard(b *ir.Builder, then, otherwise func(b *ir.Builder) []*ir.Value) []*ir.Value {
	switch {
	case c.never:
		return otherwise(b)
	case c.value == nil:
		return then(b)
	}
	return scf.NewIf(b, c.value, then, otherwise).Results()
}

// either is guard for one value.
func (c condition) either(b *ir.Builder, then, otherwise func(b *ir.Builder) *ir.Value) *ir.Value {
	return c.guard(b,
		func(b *ir.Builder) []*ir.Value { return []*ir.Value{then(b)} },
		func(b *ir.Builder) []*ir.Value { return []*ir.Value{otherwise(b)} })[0]
}

// choose is either, for values that are cheap and safe to compute in any case.
func (c condition) choose(b *ir.Builder, then, otherwise *ir.Value) *ir.Value {
	switch {
	case c.never:
		return otherwise
	case c.value == nil:
		return then
	}
	return arith.Choose(b, c.value, then, otherwise)
}

// reader returns the function that reads one element of v.
func (l *lowering) reader(v *ir.Value, at point) func(b *ir.Builder) *ir.Value {
	return func(b *ir.Builder) *ir.Value { return l.read(b, v, at) }
}

// subset returns the coordinates of at for the given dimensions.
func subset(at point, dims []int) point {
	chosen := make(point, len(dims))
	for i, d := range dims {
		chosen[i] = at[d]
	}
	return chosen
}

// shifted returns at with offset added to its last coordinates.
func shifted(at, offset point) point {
	at = slices.Clone(at)
	for i := 1; i <= min(len(at), len(offset)); i++ {
		at[len(at)-i] = at[len(at)-i].Add(offset[len(offset)-i])
	}
	return at
}
