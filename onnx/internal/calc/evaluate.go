package calc

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// evaluator finds single elements of tensors by following the ops that were built for them. So shape arithmetic
// needs no second form of any op. An integer is a size; any other scalar is a constant that holds its bits.
type evaluator struct {
	g *Graph
	// sizes has the scalars that were emitted for sizes.
	sizes    map[*ir.Value]size.Size
	elements map[place]result
	offers   map[*ir.Value]*offer
	taken    []*offer
	fuel     int
}

type place struct {
	v  *ir.Value
	at string
}

func placeOf(v *ir.Value, at []int64) place { return place{v, fmt.Sprint(at)} }

type result struct {
	size.Size
	ok bool
}

func flatten(at, shape []int64) (i int64) {
	for axis, n := range shape {
		i = i*n + at[axis]
	}
	return i
}

func unflatten(i int64, shape []int64) []int64 {
	at := make([]int64, len(shape))
	for axis, n := range slices.Backward(shape) {
		at[axis], i = i%n, i/n
	}
	return at
}

func fromBits(t *ir.Type, bits uint64) result {
	if t.IsFloat() || t == ir.I1 {
		return result{size.Of(int64(bits)), true}
	}
	return result{size.Of(t.IntValue(bits)), true}
}

func (e *evaluator) element(v *ir.Value, at []int64, fuel int) (size.Size, bool) {
	e.fuel = fuel
	r := e.at(v, at)
	return r.Size, r.ok
}

func (e *evaluator) at(v *ir.Value, at []int64) result {
	key := placeOf(v, at)
	if r, ok := e.elements[key]; ok {
		return r
	}
	for axis, n := range v.Type().Shape() {
		if at[axis] < 0 || n != ir.Dynamic && at[axis] >= n {
			return result{}
		}
	}
	if e.fuel--; e.fuel < 0 {
		return result{}
	}
	r := e.derive(v, at)
	switch {
	case !r.ok && e.fuel < 0:
		return r
	case !r.ok && v.Type().Elem() == ir.I64 && v.Type().IsStatic() && v.Type().NumElements() <= maxFolded:
		// The host reads the first integer that it cannot compute, so that sizes which follow from it stay related.
		r = result{e.readBack(v, at, math.MinInt64, math.MaxInt64), true}
	}
	e.elements[key] = r
	return r
}

func (e *evaluator) derive(v *ir.Value, at []int64) result {
	op, t := v.Op(), v.Type()
	if o := e.offers[v]; o != nil && o.value != nil {
		if !slices.Contains(e.taken, o) {
			e.taken = append(e.taken, o)
		}
		return fromBits(t.Elem(), o.value.Bits(int(flatten(at, t.Shape()))))
	}
	if dense, ok := v.Constant().(*ir.DenseAttr); ok {
		return fromBits(t.Elem(), dense.At(int(flatten(at, t.Shape()))).Bits)
	}
	switch {
	case op == nil:
	case op.Is(tensor.FromElements):
		return e.scalar(op.Arg(int(flatten(at, t.Shape()))), nil, nil)
	case op.Is(tensor.Cast):
		return e.at(op.Arg(0), at)
	case op.Is(tensor.CollapseShape, tensor.ExpandShape) && t.IsStatic() && op.Arg(0).Type().IsStatic():
		return e.at(op.Arg(0), unflatten(flatten(at, t.Shape()), op.Arg(0).Type().Shape()))
	case op.Is(tensor.ExtractSlice):
		box, from := shaped.SliceOf(op), slices.Clone(at)
		for axis, offset := range box.Offsets {
			if offset.Value != nil {
				return result{}
			}
			from[axis] = offset.Static + at[axis]*box.Strides[axis].Static
		}
		return e.at(op.Arg(0), from)
	case op.Is(tensor.Concat) && t.IsStatic():
		axis, from := op.IntAttr("dim"), slices.Clone(at)
		for _, part := range op.Args() {
			if from[axis] < part.Type().Shape()[axis] {
				return e.at(part, from)
			}
			from[axis] -= part.Type().Shape()[axis]
		}
	case op.Is(linalg.Generic):
		return e.generic(op, at)
	}
	return result{}
}

// generic follows one that Reduce made, whose first loops are the axes of its result.
func (e *evaluator) generic(op *ir.Op, at []int64) (r result) {
	s, _ := linalg.AsStructured(op)
	terms, ok := positions(s.StaticRanges()[len(at):], maxFolded)
	if !ok {
		return result{}
	}
	if len(s.Iterators) > len(at) {
		r = e.at(s.Outputs[0], at)
	}
	for _, over := range terms {
		sum := s.Body().Arg(len(s.Inputs))
		if r = e.scalar(s.Body().Last().Arg(0), &point{s, slices.Concat(at, over)}, map[*ir.Value]result{sum: r}); !r.ok {
			break
		}
	}
	return r
}

type point struct {
	*linalg.Structured
	at []int64
}

func (e *evaluator) scalar(v *ir.Value, p *point, seen map[*ir.Value]result) (r result) {
	if s, ok := e.sizes[v]; ok {
		return result{s, true}
	}
	if c, ok := v.Constant().(ir.ScalarAttr); ok {
		return fromBits(v.Type(), c.Bits)
	}
	if r, ok := seen[v]; ok || p == nil || v.Block() != p.Body() {
		return r
	}
	defer func() { seen[v] = r }()
	op := v.Op()
	if op == nil {
		var at []int64
		for _, expr := range p.Maps[v.Index()].Results {
			at = append(at, expr.Eval(p.at, nil))
		}
		return e.at(p.Inputs[v.Index()], at)
	}
	if op.Is(linalg.Index) {
		return result{size.Of(p.at[op.IntAttr("dim")]), true}
	}
	operands := op.Args()
	if op.Is(tensor.Extract) {
		operands = operands[1:]
	}
	args, values, constant := make([]size.Size, len(operands)), make([]int64, len(operands)), true
	for i, operand := range operands {
		arg := e.scalar(operand, p, seen)
		n, ok := arg.Const()
		switch {
		case !arg.ok:
			return arg
		case op.Is(arith.Select) && i == 0 && ok:
			return e.scalar(operands[2-n], p, seen)
		}
		args[i], values[i], constant = arg.Size, n, constant && ok
	}
	switch {
	case op.Is(tensor.Extract) && constant:
		return e.at(op.Arg(0), values)
	case !constant:
		return formula(op, args)
	case op.Def.Eval == nil || op.Def.Eval(op, 0) == nil:
		return result{}
	}
	var bits [3]uint64
	for i, n := range values {
		if bits[i] = uint64(n); !operands[i].Type().IsFloat() {
			bits[i] = operands[i].Type().IntBits(n)
		}
	}
	return fromBits(v.Type(), op.Def.Eval(op, 0)(bits[0], bits[1], bits[2]))
}

var (
	// integerFormulas hold for 64 bits, and for fewer where the result is known to fit.
	integerFormulas = map[*ir.OpDef]func(x, y size.Size) size.Size{
		arith.AddI: size.Size.Add, arith.SubI: size.Size.Sub, arith.MulI: size.Size.Mul, arith.DivSI: size.Size.Div,
		arith.MinSI: size.Size.Min, arith.MaxSI: size.Size.Max,
		arith.RemSI: func(x, y size.Size) size.Size { return x.Sub(x.Div(y).Mul(y)) },
	}
	truthFormulas = map[*ir.OpDef]func(x, y size.Size) size.Size{
		arith.AndI: size.Size.Mul, arith.OrI: size.Size.Or,
		arith.XOrI: func(x, y size.Size) size.Size { return x.Select(y.Not(), y) },
	}
	comparisons = map[arith.Predicate]func(x, y size.Size) size.Size{
		arith.EQ: size.Size.Equal, arith.SLT: size.Size.Less, arith.SLE: size.Size.AtMost,
		arith.NE:  func(x, y size.Size) size.Size { return x.Equal(y).Not() },
		arith.SGT: func(x, y size.Size) size.Size { return y.Less(x) },
		arith.SGE: func(x, y size.Size) size.Size { return y.AtMost(x) },
	}
)

// formula returns the result of an op of which some operand is not constant.
func formula(op *ir.Op, args []size.Size) result {
	t, from := op.Result(0).Type(), op.Arg(0).Type()
	var s size.Size
	switch {
	case t.IsFloat():
		return result{}
	case op.Is(arith.Select):
		return result{args[0].Select(args[1], args[2]), true}
	case op.Is(arith.CmpI) && comparisons[arith.Predicate(op.IntAttr("predicate"))] != nil:
		return result{comparisons[arith.Predicate(op.IntAttr("predicate"))](args[0], args[1]), true}
	case t == ir.I1 && truthFormulas[op.Def] != nil:
		return result{truthFormulas[op.Def](args[0], args[1]), true}
	case op.Is(arith.IndexCast, arith.ExtSI, arith.TruncI), op.Is(arith.ExtUI) && from == ir.I1:
		s = args[0]
	case integerFormulas[op.Def] != nil:
		s = integerFormulas[op.Def](args[0], args[1])
	default:
		return result{}
	}
	return result{s, t.Width() == 64 || s.Within(-1<<(t.Width()-1), 1<<(t.Width()-1)-1)}
}
