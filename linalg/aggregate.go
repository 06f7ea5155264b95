package linalg

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// aggregate is the Info of an op that is not one loop nest over affine maps.
// It emits structured ops with the same meaning, and returns the last, whose results replace the op's.
type aggregate func(b *ir.Builder, op *ir.Op) *ir.Op

// Decompose expands every linalg.softmax, linalg.pack and linalg.unpack under root into linalg.generic ops.
func Decompose(root *ir.Op) {
	for op := range root.Walk() {
		Expand(op)
	}
}

// Expand is [Decompose] for one op. It returns the last op of those that replace it, or nil if it is not of that kind.
func Expand(op *ir.Op) (last *ir.Op) {
	if expand, ok := op.Def.Info.(aggregate); ok {
		last = expand(ir.Before(op), op)
		op.ReplaceWith(last.Results()...)
	}
	return last
}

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

// linalg.init_tensor is the old name of tensor.empty.
var _ = ir.Define(ir.OpDef{
	Name:    "linalg.init_tensor",
	Results: "result:tensor",
	Parse: func(p *ir.Parser, op *ir.Op) {
		sizes, _ := p.Mixed("[", "]")
		p.Attrs(op)
		p.Expect(":")
		op.Def = tensor.Empty
		op.AddArgs(p.ResolveAs(sizes, ir.Index)...)
		op.AddResults(p.Type())
	},
	Check: func(*ir.Op) error { return errors.New("is read only in its custom form; write tensor.empty") },
})

func compatible(m, n int64) bool { return m == n || m == ir.Dynamic || n == ir.Dynamic }

func checkSoftmax(op *ir.Op) error {
	in, out := op.Arg(0).Type(), op.Arg(1).Type()
	if !isIndexed(in) || !in.Elem().IsFloat() || in.Elem() != out.Elem() || !slices.EqualFunc(in.Shape(), out.Shape(), compatible) {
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
		return written(newSingle(b, []*ir.Value{v}, written(fill), []*ir.AffineMap{all, rows},
			func(b *ir.Builder, args []*ir.Value) *ir.Value {
				return arith.Binary(b, def, args[1], scalars{b: b}.cast(args[0], t))
			}))
	}
	greatest := reduce(in, elem, arith.MaxNumF, math.Inf(-1))
	powers := written(newSingle(b, []*ir.Value{in, greatest}, out, []*ir.AffineMap{all, rows, all},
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

// newSingle creates a linalg.generic with one output, which reduces the loops that the output's map leaves out.
func newSingle(b *ir.Builder, ins []*ir.Value, out *ir.Value, maps []*ir.AffineMap, body func(*ir.Builder, []*ir.Value) *ir.Value) *ir.Op {
	return NewGeneric(b, ins, []*ir.Value{out}, maps, iteratorsOf(maps[len(ins)]), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{body(b, args)}
	})
}

// written returns the tensor or memref that holds the output of op.
func written(op *ir.Op) *ir.Value {
	if op.NumResults() > 0 {
		return op.Result(0)
	}
	return op.Arg(op.NumArgs() - 1)
}

// newRows creates an empty tensor or a buffer of elem, in the shape of v without one dimension.
func newRows(b *ir.Builder, v *ir.Value, dim int, elem *ir.Type) *ir.Value {
	t := v.Type()
	var sizes []*ir.Value
	for d, n := range t.Shape() {
		if d != dim && n == ir.Dynamic {
			sizes = append(sizes, dimSize(b, v, d))
		}
	}
	shape := slices.Concat(t.Shape()[:dim], t.Shape()[dim+1:])
	if t.IsTensor() {
		return tensor.NewEmpty(b, ir.TensorType(elem, shape...), sizes...)
	}
	return memref.NewAlloc(b, ir.MemRefType(elem, shape...), sizes...)
}

func dimSize(b *ir.Builder, v *ir.Value, dim int) *ir.Value {
	if v.Type().IsTensor() {
		return tensor.Size(b, v, dim)
	}
	return memref.Size(b, v, dim)
}
