package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// counted is a signed scf.for, or an affine.for with one expression for each bound.
type counted struct{ *ir.Op }

func asCounted(op *ir.Op) (counted, bool) {
	if op.Is(affine.For) {
		r := affine.Ranges(op)[0]
		return counted{op}, len(r.Lower.Exprs) == 1 && len(r.Upper.Exprs) == 1
	}
	return counted{op}, op.Is(scf.For) && op.Attr("unsignedCmp") == nil
}

func (l counted) iv() *ir.Value { return l.Body(0).Arg(0) }

func (l counted) carried() []*ir.Value { return l.Body(0).Args()[1:] }

func (l counted) inits() []*ir.Value { return l.Args()[l.NumArgs()-l.NumResults():] }

// controls returns the operands of a loop that its bounds and steps come from.
func controls(loop *ir.Op) []*ir.Value { return loop.Args()[:loop.NumArgs()-loop.NumResults()] }

func (l counted) bounds(b *ir.Builder) (lo, hi, step *ir.Value) {
	if l.Is(scf.For) {
		return l.Arg(0), l.Arg(1), l.Arg(2)
	}
	end := func(name string) *ir.Value {
		return apply(b, l.Attr(name+"BoundMap").(*ir.AffineMap), l.Group(name+"BoundOperands")...)
	}
	return end("lower"), end("upper"), arith.Idx(b, l.IntAttr("step"))
}

// apply creates an affine.apply, or the constant that it would give.
func apply(b *ir.Builder, m *ir.AffineMap, operands ...*ir.Value) *ir.Value {
	var known []int64
	for _, v := range operands {
		if n, ok := v.ConstantInt(); ok {
			known = append(known, n)
		}
	}
	if len(known) == len(operands) {
		return arith.Idx(b, m.Results[0].Eval(known[:m.Dims], known[m.Dims:]))
	}
	return b.New(affine.Apply, []*ir.Type{ir.Index}, operands...).SetAttr("map", m).Result(0)
}

// trips returns the number of trips, if that is a constant.
func (l counted) trips(b *ir.Builder) (int64, bool) {
	lo, hi, step := l.bounds(b)
	first, ok1 := lo.ConstantInt()
	end, ok2 := hi.ConstantInt()
	stride, ok3 := step.ConstantInt()
	if !ok1 || !ok2 || !ok3 || stride < 1 {
		return 0, false
	}
	return linear.CountTrips(first, end, stride), true
}

// advance returns from + n*step, in the loop's dialect.
func (l counted) advance(b *ir.Builder, from *ir.Value, n int64) *ir.Value {
	if l.Is(affine.For) {
		return apply(b, ir.Map(1, 0, ir.Dim(0).Add(ir.Const(n*l.IntAttr("step")))), from)
	}
	distance := times(b, l.Arg(2), n)
	if start, ok := from.ConstantInt(); ok && distance.Constant() != nil {
		length, _ := distance.ConstantInt()
		return arith.Int(b, from.Type(), start+length)
	}
	return arith.Binary(b, arith.AddI, from, distance)
}

func times(b *ir.Builder, v *ir.Value, n int64) *ir.Value {
	if known, ok := v.ConstantInt(); ok {
		return arith.Int(b, v.Type(), known*n)
	}
	return arith.Binary(b, arith.MulI, v, arith.Int(b, v.Type(), n))
}

// like creates a loop of l's kind with an empty body. Its step is a constant if it is affine.
func (l counted) like(b *ir.Builder, lo, hi, step *ir.Value, inits []*ir.Value) counted {
	op := b.New(l.Def, ir.TypesOf(inits))
	for _, a := range l.Attrs() {
		op.SetAttr(a.Name, a.Value)
	}
	op.AddRegion().AddBlock(append([]*ir.Type{lo.Type()}, ir.TypesOf(inits)...)...)
	if l.Is(scf.For) {
		op.SetArgs(slices.Concat([]*ir.Value{lo, hi, step}, inits)...)
		return counted{op}
	}
	end := func(name string, v *ir.Value) []*ir.Value {
		if n, ok := v.ConstantInt(); ok {
			op.SetAttr(name+"BoundMap", ir.Map(0, 0, ir.Const(n)))
			return nil
		}
		op.SetAttr(name+"BoundMap", ir.IdentityMap(1))
		return []*ir.Value{v}
	}
	stride, _ := step.ConstantInt()
	op.SetAttr("step", ir.IntAttr(ir.Index, stride)).SetGroups(end("lower", lo), end("upper", hi), inits)
	return counted{op}
}

// end returns a builder for the end of a body that has no terminator yet.
func (l counted) end() *ir.Builder { return ir.AtEnd(l.Body(0), l.Loc) }

func (l counted) yield(values []*ir.Value) { l.end().New(l.Def.Yield, nil, values...) }

// inlineIfShort replaces a loop of one trip by its body, and one of none by nothing.
func (l counted) inlineIfShort() {
	b := ir.Before(l.Op)
	switch n, known := l.trips(b); {
	case known && n == 0:
		l.ReplaceWith(l.inits()...)
	case known && n == 1:
		lo, _, _ := l.bounds(b)
		l.ReplaceWith(b.MoveBody(l.Body(0), append([]*ir.Value{lo}, l.inits()...)...)...)
	}
}

// invariant reports whether the bounds of l are the same in every trip of a loop around it.
func (l counted) invariant(outer *ir.Op) bool {
	return !slices.ContainsFunc(controls(l.Op), func(v *ir.Value) bool { return v.DefinedIn(outer) && v.Constant() == nil })
}

// boundsBefore is bounds for a builder outside a loop in which l is invariant.
func (l counted) boundsBefore(outer *ir.Op) (lo, hi, step *ir.Value) {
	for _, v := range controls(l.Op) {
		if v.DefinedIn(outer) {
			v.Op().MoveBefore(outer)
		}
	}
	return l.bounds(ir.Before(outer))
}

func size(op *ir.Op) (n int64) {
	for range op.Walk() {
		n++
	}
	return n
}
