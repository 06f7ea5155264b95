package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// TensorOps rewrites the ops that compute tensors into linalg.generic, slices and reshapes.
func TensorOps(root *ir.Op) error {
	// Reshapes go first, while the ops that spell their shapes are still there to be read.
	for op := range root.Walk() {
		if op.Is(tensor.Reshape) {
			if err := checkRanked(op); err != nil {
				return err
			}
			op.ReplaceWith(lowerReshape(ir.Before(op), op))
		}
	}
	for op := range root.WalkPost() {
		lower := tensorLowering(op)
		if lower == nil {
			continue
		}
		if err := checkRanked(op); err != nil {
			return err
		}
		if op.Unused() && op.Effects() == ir.Pure {
			op.Erase()
		} else if results := lower(ir.Before(op), op); results != nil {
			op.ReplaceWith(results...)
		}
	}
	return nil
}

// tensorLowering returns the function that gives the values that replace op. Either may be nil, to leave op.
func tensorLowering(op *ir.Op) func(b *ir.Builder, op *ir.Op) []*ir.Value {
	if op.NumResults() == 0 || !op.Result(0).Type().IsTensor() {
		return nil
	}
	switch op.Def {
	case arith.Constant:
		return lowerSplatConstant
	case tensor.Splat:
		return lowerSplat
	case tensor.Generate:
		return lowerGenerate
	case tensor.FromElements:
		return lowerFromElements
	case tensor.Pad:
		return lowerPad
	case tensor.Concat:
		return lowerConcat
	case tensor.Gather:
		return lowerGather
	case tensor.Scatter:
		return lowerScatter
	case tensor.Bitcast:
		return lowerElementwise
	}
	if op.Has(ir.Elementwise) && op.NumArgs() > 0 && op.Arg(0).Type().IsTensor() {
		return lowerElementwise
	}
	return nil
}

func checkRanked(op *ir.Op) error {
	for _, v := range slices.Concat(op.Args(), op.Results()) {
		if v.Type().IsUnranked() {
			return op.Errorf("is not supported on %v: the rank must be known at compile time", v.Type())
		}
	}
	return nil
}

// generate creates a tensor of type t whose elements are computed by body.
func generate(b *ir.Builder, t *ir.Type, sizes []*ir.Value, body func(b *ir.Builder) *ir.Value) []*ir.Value {
	out := tensor.NewEmpty(b, t, sizes...)
	return build.Elementwise(b, nil, out, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return body(b) }).Results()
}

func lowerSplatConstant(b *ir.Builder, op *ir.Op) []*ir.Value {
	dense, ok := op.Attr("value").(*ir.DenseAttr)
	if !ok {
		return nil
	}
	splat, ok := dense.Splat()
	if !ok {
		return nil
	}
	value := arith.Const(b, splat)
	for use := range op.Result(0).Uses() {
		if use.Op.Is(tensor.Extract) {
			use.Op.ReplaceWith(value)
		}
	}
	return generate(b, op.Result(0).Type(), nil, func(*ir.Builder) *ir.Value { return value })
}

func lowerSplat(b *ir.Builder, op *ir.Op) []*ir.Value {
	return generate(b, op.Result(0).Type(), op.Args()[1:], func(*ir.Builder) *ir.Value { return op.Arg(0) })
}

func lowerGenerate(b *ir.Builder, op *ir.Op) []*ir.Value {
	t := op.Result(0).Type()
	return generate(b, t, op.Args(), func(b *ir.Builder) *ir.Value {
		return b.MoveBody(op.Body(0), build.Indices(b, t.Rank())...)[0]
	})
}

// maxSelected is the most elements that one kernel chooses among; each is a parameter of it.
const maxSelected = 8

func lowerFromElements(b *ir.Builder, op *ir.Op) []*ir.Value {
	t, elems := op.Result(0).Type(), op.Args()
	var bits []uint64
	for _, v := range elems {
		if c, ok := v.Constant().(ir.ScalarAttr); ok {
			bits = append(bits, c.Bits)
		}
	}
	switch {
	case len(elems) == 0:
		return []*ir.Value{tensor.NewEmpty(b, t)}
	case len(bits) == len(elems) && len(elems) > 1:
		return []*ir.Value{arith.Const(b, ir.Dense(t, bits...))}
	case len(elems) <= maxSelected:
		return generate(b, t, nil, func(b *ir.Builder) *ir.Value {
			position := arith.Idx(b, 0)
			for dim, n := range t.Shape() {
				position = arith.Binary(b, arith.MulI, position, arith.Idx(b, n))
				position = arith.Binary(b, arith.AddI, position, linalg.NewIndex(b, dim))
			}
			value := elems[0]
			for i := 1; i < len(elems); i++ {
				value = arith.Choose(b, arith.Compare(b, arith.EQ, position, arith.Idx(b, int64(i))), elems[i], value)
			}
			return value
		})
	}
	return []*ir.Value{tensor.InsertAll(b, t, elems)}
}

// lowerElementwise moves a scalar copy of op into a generic.
func lowerElementwise(b *ir.Builder, op *ir.Op) []*ir.Value {
	ins := op.Args()
	var outs []*ir.Value
	var elems []*ir.Type
	for _, result := range op.Results() {
		sizes := build.DynamicSizes(result.Type(), func(dim int) *ir.Value { return tensor.Size(b, ins[0], dim) })
		outs = append(outs, tensor.NewEmpty(b, result.Type(), sizes...))
		elems = append(elems, result.Type().Elem())
	}
	def := op.Def
	if def == tensor.Bitcast {
		def = arith.Bitcast
	}
	rank := ins[0].Type().Rank()
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(rank)}, len(ins)+len(outs))
	iterators := slices.Repeat([]linalg.Iterator{linalg.Parallel}, rank)
	return linalg.NewGeneric(b, ins, outs, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		scalar := b.New(def, elems, args[:len(ins)]...)
		for _, attr := range op.Attrs() {
			scalar.SetAttr(attr.Name, attr.Value)
		}
		return scalar.Results()
	}).Results()
}
