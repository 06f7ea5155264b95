package lower

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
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
	result := tensor.NewEmpty(b, t)
	for i, v := range elems {
		at, rest := make([]*ir.Value, t.Rank()), int64(i)
		for dim, n := range slices.Backward(t.Shape()) {
			at[dim], rest = arith.Idx(b, rest%n), rest/n
		}
		result = b.Value(tensor.Insert, t, append([]*ir.Value{v, result}, at...)...)
	}
	return []*ir.Value{result}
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

func toIndex(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Type() == ir.Index {
		return v
	}
	return b.Value(arith.IndexCast, ir.Index, v)
}

// lowerPad makes one generic with no inputs, so that fusion can fold it into a consumer:
//
//	%j = %i - low
//	%x = tensor.extract %source[clamp(%j, 0, size - 1)]
//	yield select(0 <= %j < size, %x, %padding)
//
// It branches instead where the source may have no element to clamp to, or the padding is computed.
func lowerPad(b *ir.Builder, op *ir.Op) []*ir.Value {
	source, t, region := op.Arg(0), op.Result(0).Type(), op.Body(0)
	low, high := tensor.Padding(op)
	branch := false
	for inner := range region.Ops() {
		branch = branch || inner != region.Last() && !inner.Has(ir.ConstantLike)
	}
	sizes := make([]*ir.Value, t.Rank())
	paddedSize := func(dim int) *ir.Value {
		return arith.Binary(b, arith.AddI, arith.Binary(b, arith.AddI, sizes[dim], low[dim].Emit(b)), high[dim].Emit(b))
	}
	for dim, n := range source.Type().Shape() {
		sizes[dim] = tensor.Size(b, source, dim)
		if t.Shape()[dim] != ir.Dynamic && (n == ir.Dynamic || low[dim].Value != nil || high[dim].Value != nil) {
			assertResultSize(b, op, dim, paddedSize(dim))
		}
		branch = branch || n <= 0 && (!isZero(low[dim]) || !isZero(high[dim]))
	}
	if last := t.Rank() - 1; !branch && slidOver(op.Result(0)) && !isZero(high[last]) {
		// Windows never reach the extra columns, which make the rows whole vectors.
		shape := slices.Clone(t.Shape())
		shape[last] += -shape[last] & 3
		t = t.WithShape(shape...)
	}
	return generate(b, t, build.DynamicSizes(t, paddedSize), func(b *ir.Builder) *ir.Value {
		here := build.Indices(b, t.Rank())
		at := slices.Clone(here)
		var inside *ir.Value
		limit := func(dim int, holds arith.Predicate, clamp *ir.OpDef, bound *ir.Value) {
			inside = both(b, inside, arith.Compare(b, holds, at[dim], bound))
			if !branch {
				at[dim] = arith.Binary(b, clamp, at[dim], bound)
			}
		}
		for dim := range at {
			if !isZero(low[dim]) {
				at[dim] = arith.Binary(b, arith.SubI, at[dim], low[dim].Emit(b))
				limit(dim, arith.SGE, arith.MaxSI, arith.Idx(b, 0))
			}
			if !isZero(high[dim]) {
				limit(dim, arith.SLE, arith.MinSI, arith.Binary(b, arith.SubI, sizes[dim], arith.Idx(b, 1)))
			}
		}
		read := func(b *ir.Builder) []*ir.Value { return []*ir.Value{tensor.NewExtract(b, source, at...)} }
		pad := func(b *ir.Builder) []*ir.Value { return b.MoveBody(region, here...) }
		switch {
		case inside == nil:
			return read(b)[0]
		case branch:
			return scf.NewIf(b, inside, read, pad).Result(0)
		}
		return arith.Choose(b, inside, read(b)[0], pad(b)[0])
	})
}

// slidOver reports whether v has static rows, and only structured ops use it, which take no loop's range from those.
func slidOver(v *ir.Value) bool {
	last := v.Type().Rank() - 1
	for use := range v.Uses() {
		s, ok := linalg.AsStructured(use.Op)
		if !ok || last < 0 || use.Index >= len(s.Inputs) || !use.Op.Is(linalg.Generic) {
			return false
		}
		column := s.Maps[use.Index].Results[last]
		if _, bare := column.AsDim(); bare {
			return false
		}
		// A dynamic range is checked against the length of the rows at run time.
		for loop, n := range s.StaticRanges() {
			if n == ir.Dynamic && column.UsesDim(loop) {
				return false
			}
		}
	}
	return last >= 0 && v.Type().Shape()[last] != ir.Dynamic
}

func isZero(m shaped.Mixed) bool {
	return m.Static == 0 || m.Value != nil && shaped.Of(m.Value).Static == 0
}

// both returns x && y, where a nil x is true.
func both(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x == nil {
		return y
	}
	return arith.Binary(b, arith.AndI, x, y)
}
