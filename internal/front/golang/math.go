package golang

import (
	gomath "math"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// The functions of packages math and math/bits that are ops. The others are compiled from their source.
var (
	exactFunctions = map[string]*ir.OpDef{
		"Abs": math.AbsF, "Ceil": math.Ceil, "Copysign": math.CopySign, "Floor": math.Floor, "Mod": arith.RemF,
		"Round": math.Round, "RoundToEven": math.RoundEven, "Trunc": math.Trunc,
	}
	roundedFunctions = map[string]*ir.OpDef{
		"Acos": math.Acos, "Acosh": math.Acosh, "Asin": math.Asin, "Asinh": math.Asinh, "Atan": math.Atan, "Atan2": math.Atan2,
		"Atanh": math.Atanh, "Cbrt": math.Cbrt, "Cos": math.Cos, "Cosh": math.Cosh, "Erf": math.Erf, "Erfc": math.Erfc,
		"Exp": math.Exp, "Exp2": math.Exp2, "Expm1": math.ExpM1, "FMA": math.Fma, "Log": math.Log, "Log10": math.Log10,
		"Log1p": math.Log1p, "Log2": math.Log2, "Pow": math.PowF, "Sin": math.Sin, "Sinh": math.Sinh, "Sqrt": math.Sqrt,
		"Tan": math.Tan, "Tanh": math.Tanh,
	}
	bitCounts = map[string]*ir.OpDef{
		"LeadingZeros": math.CountLeadingZeros, "Len": math.CountLeadingZeros, "OnesCount": math.CtPop, "TrailingZeros": math.CountTrailingZeros,
	}
)

// math returns the result of a function of that package, or nil if it has no op.
func (t *translator) math(in invocation) value {
	name, args := in.fn.Name(), make([]*ir.Value, 0, len(in.args))
	if !in.fn.Exported() {
		return nil
	}
	for i := range in.args {
		args = append(args, in.scalar(i))
	}
	if def := exactFunctions[name]; def != nil {
		return value{t.exactly(t.applying(def), args...)}
	}
	if def := roundedFunctions[name]; def != nil {
		return value{t.roughly(t.applying(def), args...)}
	}
	infinite := func(x *ir.Value, sign int) *ir.Value {
		return t.compareFloats(arith.OEQ, x, t.float(x.Type(), gomath.Inf(sign)))
	}
	switch name {
	case "Sincos":
		return value{t.roughly(t.applying(math.Sin), args...), t.roughly(t.applying(math.Cos), args...)}
	case "Hypot":
		return value{t.roughly(func(v ...*ir.Value) *ir.Value { return t.cast(cplx.Abs, v[0].Type(), t.complexOf(v[0], v[1])) }, args...)}
	case "Max", "Min":
		// Unlike the built-in functions, these let an infinity win over a NaN.
		def, sign := maximum.float, 1
		if name == "Min" {
			def, sign = minimum.float, -1
		}
		return value{t.exactly(func(v ...*ir.Value) *ir.Value {
			return t.choose(t.or(infinite(v[0], sign), infinite(v[1], sign)), t.float(v[0].Type(), gomath.Inf(sign)), t.op(def, v...))
		}, args...)}
	case "IsInf":
		sign, zero := args[1], t.index(0)
		return value{t.or(t.and(t.compare(arith.SGE, sign, zero), infinite(args[0], 1)), t.and(t.compare(arith.SLE, sign, zero), infinite(args[0], -1)))}
	case "Signbit":
		if single := t.narrow(args...); single != nil {
			args = single
		}
		bits := ir.IntType(args[0].Type().Width(), ir.Signless)
		return value{t.compare(arith.SLT, t.reinterpret(args[0], bits), t.integer(bits, 0))}
	case "Float32bits", "Float32frombits", "Float64bits", "Float64frombits":
		return value{t.reinterpret(args[0], scalarType(basic(in.signature.Results().At(0).Type())))}
	}
	return nil
}

// bits is [translator.math] for package math/bits.
func (t *translator) bits(in invocation) value {
	name := strings.TrimRight(in.fn.Name(), "0123456789")
	def := bitCounts[name]
	if def == nil {
		return nil
	}
	x := t.sized(in.scalar(0))
	count := t.op(def, x)
	if name == "Len" {
		count = t.op(arith.SubI, t.integer(x.Type(), int64(x.Type().Width())), count)
	}
	return value{t.resize(t.resize(count, ir.I8, true), ir.Index, true)} // the narrow type tells its range
}
