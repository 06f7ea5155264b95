package linalg

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// payload computes the output element of a named op from one element of each input, and the old output element.
type payload func(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value

// scalars builds the body of a named op.
type scalars struct {
	b        *ir.Builder
	op       *ir.Op
	unsigned bool // casts treat integers as unsigned
}

// mulAdd accumulates a product. The third and fourth input, if there are any, are the zero points of the factors.
func mulAdd(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	var factors [2]*ir.Value
	for i := range factors {
		factors[i] = s.cast(ins[i], out.Type())
		if len(ins) > 2 {
			factors[i] = s.apply("sub", factors[i], s.cast(ins[2+i], out.Type()))
		}
	}
	return s.apply("add", out, s.apply("mul", factors[:]...))
}

func poolSum(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	return s.apply("add", out, convert(s, ins, out))
}

func poolMax(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	return s.apply("max", out, convert(s, ins, out))
}

func poolMin(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	return s.apply("min", out, convert(s, ins, out))
}

func poolMaxUnsigned(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	s.unsigned = true
	return s.apply("max_unsigned", out, convert(s, ins, out))
}

func poolMinUnsigned(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	s.unsigned = true
	return s.apply("min_unsigned", out, convert(s, ins, out))
}

func convert(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value { return s.cast(ins[0], out.Type()) }

func byName(s scalars, ins []*ir.Value, _ *ir.Value) *ir.Value {
	return s.apply(strings.TrimPrefix(s.op.Name(), "linalg."), ins...)
}

func byKind(s scalars, ins []*ir.Value, _ *ir.Value) *ir.Value {
	return s.apply(enumAttr(s.op, "kind"), ins...)
}

func byFun(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	fun := enumAttr(s.op, "fun")
	if fun == "" {
		fun = [...]string{"exp", "add"}[len(ins)-1]
	}
	ins = slices.Clone(ins)
	for i, v := range ins {
		ins[i] = s.cast(v, out.Type())
	}
	return s.apply(fun, ins...)
}

// random is a linear congruential generator over the position, scaled to lie between the first two inputs.
func random(s scalars, ins []*ir.Value, out *ir.Value) *ir.Value {
	constant := func(n int64, t *ir.Type) *ir.Value { return s.cast(arith.Int(s.b, ir.I64, n), t) }
	low, high, state, middle := ins[0], ins[1], ins[2], constant(1<<31-1, ir.F64)
	column := s.cast(NewIndex(s.b, 1), ir.I32)
	for _, i := range []*ir.Value{s.cast(NewIndex(s.b, 0), ir.I32), column} {
		state = s.apply("mul", s.apply("add", i, state), constant(1103515245, ir.I32))
		state = s.apply("add", state, constant(12345, ir.I32))
	}
	offset := s.apply("add", middle, s.cast(state, ir.F64))
	scale := s.apply("mul", s.apply("sub", high, low), arith.Float(s.b, ir.F64, 2.3283064e-10))
	return s.cast(s.apply("add", s.apply("mul", offset, scale), low), out.Type())
}

func enumAttr(op *ir.Op, name string) string {
	a, _ := op.Attr(name).(ir.DialectAttr)
	return strings.TrimSpace(a.Body)
}

// function says which op computes a scalar function of floats, of integers and of booleans.
type function struct {
	name                    string
	arity                   int
	float, integer, boolean *ir.OpDef
}

var functions = [...]function{
	{"add", 2, arith.AddF, arith.AddI, arith.OrI},
	{"sub", 2, arith.SubF, arith.SubI, nil},
	{"mul", 2, arith.MulF, arith.MulI, arith.AndI},
	{"div", 2, arith.DivF, arith.DivSI, nil},
	{"div_unsigned", 2, nil, arith.DivUI, nil},
	{"max", 2, arith.MaximumF, arith.MaxSI, arith.MaxSI},
	{"min", 2, arith.MinimumF, arith.MinSI, arith.MinSI},
	{"max_unsigned", 2, arith.MaximumF, arith.MaxUI, arith.MaxUI},
	{"min_unsigned", 2, arith.MinimumF, arith.MinUI, arith.MinUI},
	{"powf", 2, math.PowF, nil, nil},
	{"select", 3, arith.Select, arith.Select, arith.Select},
	{"abs", 1, math.AbsF, nil, nil},
	{"ceil", 1, math.Ceil, nil, nil},
	{"erf", 1, math.Erf, nil, nil},
	{"exp", 1, math.Exp, nil, nil},
	{"floor", 1, math.Floor, nil, nil},
	{"log", 1, math.Log, nil, nil},
	{"negf", 1, arith.NegF, nil, nil},
	{"round", 1, math.Round, nil, nil},
	{"rsqrt", 1, math.Rsqrt, nil, nil},
	{"sqrt", 1, math.Sqrt, nil, nil},
	{"tanh", 1, math.Tanh, nil, nil},
}

var complexFunctions = map[string]*ir.OpDef{"add": cplx.Add, "sub": cplx.Sub, "mul": cplx.Mul, "div": cplx.Div, "select": arith.Select}

func (s scalars) apply(name string, args ...*ir.Value) *ir.Value {
	t := args[len(args)-1].Type()
	switch {
	case name == "square" && len(args) == 1:
		return s.apply("mul", args[0], args[0])
	case name == "reciprocal" && len(args) == 1 && t.IsFloat():
		return s.apply("div", arith.Float(s.b, t, 1), args[0])
	}
	i := slices.IndexFunc(functions[:], func(f function) bool { return f.name == strings.TrimSuffix(name, "_signed") })
	var def *ir.OpDef
	switch {
	case i < 0 || functions[i].arity != len(args):
	case t.IsFloat():
		def = functions[i].float
	case t.IsComplex():
		def = complexFunctions[name]
	case t == ir.I1:
		def = functions[i].boolean
	case t.IsIntOrIndex():
		def = functions[i].integer
	}
	if def == nil || len(args) == 2 && args[0].Type() != t {
		panic(s.op.Errorf("cannot compute %q of %v", name, ir.TypesOf(args)))
	}
	return s.b.Value(def, t, args...)
}

func (s scalars) cast(v *ir.Value, to *ir.Type) *ir.Value {
	from := v.Type()
	bySign := func(signed, unsigned *ir.OpDef) *ir.Value {
		if s.unsigned {
			return s.b.Value(unsigned, to, v)
		}
		return s.b.Value(signed, to, v)
	}
	switch {
	case from == to:
		return v
	case to.IsComplex() && to.Part().IsFloat():
		re, im := v, arith.Zero(s.b, to.Part())
		if from.IsComplex() {
			re, im = s.b.Value(cplx.Re, from.Part(), v), s.cast(s.b.Value(cplx.Im, from.Part(), v), to.Part())
		}
		return s.b.Value(cplx.Create, to, s.cast(re, to.Part()), im)
	case from.IsInt() && to == ir.Index, from == ir.Index && to.IsInt():
		return s.b.Value(arith.IndexCast, to, v)
	case from.IsInt() && to.IsFloat():
		return bySign(arith.SIToFP, arith.UIToFP)
	case from.IsFloat() && to.IsInt():
		return bySign(arith.FPToSI, arith.FPToUI)
	case from.IsInt() && to.IsInt() && from.Width() < to.Width():
		return bySign(arith.ExtSI, arith.ExtUI)
	case from.IsInt() && to.IsInt() && from.Width() > to.Width():
		return s.b.Value(arith.TruncI, to, v)
	case from.IsFloat() && to.IsFloat() && from.Width() < to.Width():
		return s.b.Value(arith.ExtF, to, v)
	case from.IsFloat() && to.IsFloat() && from.Width() > to.Width():
		return s.b.Value(arith.TruncF, to, v)
	}
	panic(s.op.Errorf("cannot cast %v to %v", from, to))
}
