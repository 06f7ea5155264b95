// Package cplx defines MLIR's complex dialect.
package cplx

import (
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// fastMath is that of package arith, which imports this one.
const fastMath = " {?}fastmath{body fastmath arith.fastmath}{/}"

// The ops from one complex number to another.
var (
	Conj  = unary("conj", "same")
	Cos   = unary("cos", "same")
	Exp   = unary("exp", "same")
	ExpM1 = unary("expm1", "same")
	Log   = unary("log", "same")
	Log1p = unary("log1p", "same")
	Neg   = unary("neg", "same")
	Rsqrt = unary("rsqrt", "same")
	Sign  = unary("sign", "same")
	Sin   = unary("sin", "same")
	Sqrt  = unary("sqrt", "same")
	Tan   = unary("tan", "same")
	Tanh  = unary("tanh", "same")
)

// The ops from a complex number to a float.
var (
	Abs   = unary("abs", "part")
	Angle = unary("angle", "part")
	Im    = unary("im", "part")
	Re    = unary("re", "part")
)

// The ops on two complex numbers.
var (
	Add   = binary("add", "same(lhs)", fastMath)
	Atan2 = binary("atan2", "same(lhs)", fastMath)
	Div   = binary("div", "same(lhs)", fastMath)
	Mul   = binary("mul", "same(lhs)", fastMath)
	Pow   = binary("pow", "same(lhs)", fastMath)
	Sub   = binary("sub", "same(lhs)", fastMath)
	Eq    = binary("eq", "i1", "")
	NotEq = binary("neq", "i1", "")
)

func unary(name, result string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "complex." + name,
		Operands: "operand:complex",
		Results:  "result:" + result + "(operand)",
		Traits:   ir.NoEffects,
		Syntax:   "{operand}" + fastMath + " {attrs} : {type operand}",
	})
}

func binary(name, result, flags string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     "complex." + name,
		Operands: "lhs:complex rhs:same(lhs)",
		Results:  "result:" + result,
		Traits:   ir.NoEffects,
		Syntax:   "{lhs}, {rhs}" + flags + " {attrs} : {type lhs}",
	})
}

// PowI raises a complex number to a signed integer power.
var PowI = ir.Define(ir.OpDef{
	Name:     "complex.powi",
	Operands: "lhs:complex rhs:int",
	Results:  "result:same(lhs)",
	Traits:   ir.NoEffects,
	Syntax:   "{lhs}, {rhs}" + fastMath + " {attrs} : {type lhs}, {type rhs}",
	Check: func(op *ir.Op) error {
		if t := op.Arg(1).Type(); !t.IsInt() {
			return fmt.Errorf("needs an integer for its power, not %v", t)
		}
		return nil
	},
})

// Create makes a complex number of its real and its imaginary part.
var Create = ir.Define(ir.OpDef{
	Name:     "complex.create",
	Operands: "real:part(result) imaginary:part(result)",
	Results:  "result:complex",
	Traits:   ir.NoEffects,
	Syntax:   "{real}, {imaginary} {attrs} : {type result}",
})

// Bitcast turns a complex number into a scalar of its width, or the reverse. The real part is in the low bits.
var Bitcast = ir.Define(ir.OpDef{
	Name:     "complex.bitcast",
	Operands: "operand:any",
	Results:  "result:any",
	Traits:   ir.NoEffects,
	Syntax:   "{operand} {attrs} : {type operand} to {type result}",
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Result(0).Type()
		fits := func(pair, whole *ir.Type) bool {
			return pair.IsComplex() && (whole.IsInt() || whole.IsFloat()) && whole.Width() == 2*pair.Part().Width()
		}
		if from != to && !fits(from, to) && !fits(to, from) {
			return fmt.Errorf("cannot turn %v into %v", from, to)
		}
		return nil
	},
})

// Constant has its two parts in the list "value".
var Constant = ir.Define(ir.OpDef{
	Name:    "complex.constant",
	Results: "result:any",
	Traits:  ir.NoEffects,
	Syntax:  "{attr value} {attrs} : {type result}",
	Check: func(op *ir.Op) error {
		t := op.Result(0).Type()
		isPart := func(a ir.Attr) bool {
			s, ok := a.(ir.ScalarAttr)
			return ok && s.Type == t.Part()
		}
		if list, ok := op.Attr("value").(*ir.ListAttr); !ok || !t.IsComplex() || len(list.Elems) != 2 || !isPart(list.Elems[0]) || !isPart(list.Elems[1]) {
			return fmt.Errorf("needs a list of the two parts of a complex type, not %v for %v", op.Attr("value"), t)
		}
		return nil
	},
})

// NewConstant returns the complex number with the given parts.
func NewConstant(b *ir.Builder, re, im ir.ScalarAttr) *ir.Value {
	return b.New(Constant, []*ir.Type{ir.ComplexType(re.Type)}).SetAttr("value", ir.List(re, im)).Result(0)
}

// PartsOf returns the parts of a Constant.
func PartsOf(op *ir.Op) (re, im ir.ScalarAttr) {
	parts := op.Attr("value").(*ir.ListAttr).Elems
	return parts[0].(ir.ScalarAttr), parts[1].(ir.ScalarAttr)
}
