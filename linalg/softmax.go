package linalg

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Softmax is linalg.softmax, which normalizes the exponentials along one dimension.
var Softmax = ir.Define(ir.OpDef{
	Name:     "linalg.softmax",
	Operands: "input:shaped output:shaped",
	Results:  structuredResults,
	Traits:   ir.ViaMemRefs,
	Syntax: "{attrs} dimension({int dimension i64}) ins({input} : {type input}) outs({output} : {type output})" +
		"{?} -> {type results}{/}",
	Check: checkSoftmax,
	Info:  aggregate(expandSoftmax),
})

func checkSoftmax(op *ir.Op) error {
	in, out := op.Arg(0).Type(), op.Arg(1).Type()
	if !isIndexed(in) || !in.Elem().IsFloat() || in.Elem() != out.Elem() || !slices.EqualFunc(in.Shape(), out.Shape(), shaped.Agree) {
		return fmt.Errorf("needs an input and an output of floats with the same shape, not %v and %v", in, out)
	}
	if d := op.IntAttr("dimension"); d < 0 || d >= int64(in.Rank()) {
		return fmt.Errorf("has no dimension %d in %v", d, in)
	}
	return checkDestinations(op, op.Args()[1:])
}

// expandSoftmax subtracts the greatest element of each row first, so that no exponential overflows.
// It sums and divides in f32 at least, since the sum of a long row may not fit in f16.
func expandSoftmax(b *ir.Builder, op *ir.Op) *ir.Op {
	in, out, dim := op.Arg(0), op.Arg(1), int(op.IntAttr("dimension"))
	all, rows := ir.IdentityMap(in.Type().Rank()), mapWithout(in.Type().Rank(), dim)
	elem, wide := in.Type().Elem(), in.Type().Elem()
	if elem.Width() < 32 {
		wide = ir.F32
	}
	reduce := func(v *ir.Value, t *ir.Type, def *ir.OpDef, neutral float64) *ir.Value {
		start := arith.Float(b, t, neutral)
		fill := newSingle(b, nil, newRows(b, v, dim, t), []*ir.AffineMap{ir.IdentityMap(len(rows.Results))},
			func(*ir.Builder, []*ir.Value) *ir.Value { return start })
		return shaped.Written(newSingle(b, []*ir.Value{v}, shaped.Written(fill), []*ir.AffineMap{all, rows},
			func(b *ir.Builder, args []*ir.Value) *ir.Value {
				return arith.Binary(b, def, args[1], scalars{b: b}.cast(args[0], t))
			}))
	}
	greatest := reduce(in, elem, arith.MaxNumF, math.Inf(-1))
	powers := shaped.Written(newSingle(b, []*ir.Value{in, greatest}, out, []*ir.AffineMap{all, rows, all},
		func(b *ir.Builder, args []*ir.Value) *ir.Value {
			return b.Value(mathops.Exp, args[0].Type(), arith.Binary(b, arith.SubF, args[0], args[1]))
		}))
	sums := reduce(powers, wide, arith.AddF, 0)
	last := newSingle(b, []*ir.Value{powers, sums}, out, []*ir.AffineMap{all, rows, all},
		func(b *ir.Builder, args []*ir.Value) *ir.Value {
			s := scalars{b: b}
			return s.cast(arith.Binary(b, arith.DivF, s.cast(args[0], wide), args[1]), elem)
		})
	if in.Type().IsMemRef() {
		b.New(memref.Dealloc, nil, greatest)
		b.New(memref.Dealloc, nil, sums)
	}
	return last
}

// newRows creates an empty tensor or a buffer of elem, in the shape of v without one dimension.
func newRows(b *ir.Builder, v *ir.Value, dim int, elem *ir.Type) *ir.Value {
	t := v.Type()
	var sizes []*ir.Value
	for d, n := range t.Shape() {
		if d != dim && n == ir.Dynamic {
			sizes = append(sizes, shaped.SizeOf(b, v, d))
		}
	}
	shape := slices.Concat(t.Shape()[:dim], t.Shape()[dim+1:])
	if t.IsTensor() {
		return tensor.NewEmpty(b, ir.TensorType(elem, shape...), sizes...)
	}
	return memref.NewAlloc(b, ir.MemRefType(elem, shape...), sizes...)
}
