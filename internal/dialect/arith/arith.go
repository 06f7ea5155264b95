// Package arith defines MLIR's arith dialect.
//
// The Eval of an op returns nil if one of its types is not [Computable].
package arith

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Pure are the traits of an op that only computes a value from each element.
const Pure = ir.NoEffects | ir.Elementwise

// FastMath is the syntax of the optional fast-math flags.
const FastMath = " {?}fastmath{body fastmath arith.fastmath}{/}"

const (
	overflow = " {?}overflow{body overflowFlags arith.overflow}{/}"
	exact    = " {flag isExact exact}"
)

// Computable reports whether the bits of a uint64 can stand for an element of t.
func Computable(t *ir.Type) bool {
	t = t.Elem()
	return t.IsIntOrIndex() && t.Width() > 0 && t.Width() <= 64 || t.Format() != nil || t == ir.F64
}

// ByType makes an Eval from a function of the element types of the first operand and the first result.
func ByType(eval func(from, to *ir.Type) ir.ScalarFunc) func(*ir.Op, int) ir.ScalarFunc {
	return func(op *ir.Op, _ int) ir.ScalarFunc {
		if !computable(op) {
			return nil
		}
		return eval(op.Arg(0).Type().Elem(), op.Result(0).Type().Elem())
	}
}

func computable(op *ir.Op) bool {
	for i := range op.NumArgs() {
		if !Computable(op.Arg(i).Type()) {
			return false
		}
	}
	return Computable(op.Result(0).Type())
}

// Constant is a scalar, or a dense vector or tensor.
var Constant = ir.Define(ir.OpDef{
	Name:    "arith.constant",
	Results: "result:any",
	Traits:  ir.NoEffects | ir.ConstantLike,
	Props:   []string{"value"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		p.Attrs(op)
		value := p.Attr()
		if TypeOf(value) == nil {
			panic(op.Errorf("needs a number or dense elements, not %v", value))
		}
		op.SetAttr("value", value).AddResults(TypeOf(value))
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Attrs(op, "value")
		p.Printf(" %v", op.Attr("value"))
	},
	Check: func(op *ir.Op) error {
		t := op.Result(0).Type()
		switch {
		case TypeOf(op.Attr("value")) != t || t.IsMemRef():
			return fmt.Errorf("needs a value of its result type, %v", t)
		case t.IsInt() && t.Signedness() != ir.Signless:
			return fmt.Errorf("needs a signless integer, not %v", t)
		}
		return nil
	},
})

// TypeOf returns the type of a scalar or dense attribute, and nil for any other.
func TypeOf(a ir.Attr) *ir.Type {
	switch a := a.(type) {
	case ir.ScalarAttr:
		return a.Type
	case *ir.DenseAttr:
		return a.Type
	}
	return nil
}

// Splat returns the value that v, or each element of it, is known to have.
func Splat(v *ir.Value) (ir.ScalarAttr, bool) {
	switch a := v.Constant().(type) {
	case ir.ScalarAttr:
		return a, true
	case *ir.DenseAttr:
		return a.Splat()
	}
	return ir.ScalarAttr{}, false
}

// is reports whether the integer v, or each element of it, is the constant n.
func is(v *ir.Value, n int64) bool {
	s, ok := Splat(v)
	return ok && s.Type.IsIntOrIndex() && s.Bits == s.Type.IntBits(n)
}

// Select chooses between two values, as a whole or element by element.
var Select = ir.Define(ir.OpDef{
	Name:     "arith.select",
	Operands: "condition:int true_value:same(result) false_value:same(result)",
	Results:  "result:any",
	Traits:   Pure,
	Parse: func(p *ir.Parser, op *ir.Op) {
		refs := p.Refs()
		p.Attrs(op)
		p.Expect(":")
		condition, t := ir.I1, p.Type()
		if p.Accept(",") {
			condition, t = t, p.Type()
		}
		op.AddArgs(p.ResolveAll(refs, []*ir.Type{condition, t, t})...)
		op.AddResults(t)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Args())
		p.Attrs(op)
		ts := ir.TypesOf(op.Args()[:2])
		if ts[0] == ir.I1 {
			ts = ts[1:]
		}
		p.Printf(" : %v", ts)
	},
	Check: func(op *ir.Op) error {
		if t := op.Arg(0).Type(); t != ir.I1 && t != op.Result(0).Type().WithElem(ir.I1) {
			return fmt.Errorf("needs i1, or i1 in the shape of the result, for its condition, not %v", t)
		}
		return nil
	},
	Eval: ByType(func(_, _ *ir.Type) ir.ScalarFunc {
		return func(condition, x, y uint64) uint64 {
			if condition != 0 {
				return x
			}
			return y
		}
	}),
	Fold: func(op *ir.Op) *ir.Value {
		condition, x, y := op.Arg(0), op.Arg(1), op.Arg(2)
		switch {
		case x == y || is(condition, 1):
			return x
		case is(condition, 0):
			return y
		case condition.Type() == x.Type() && is(x, 1) && is(y, 0):
			return condition
		}
		return nil
	},
})

func sameShape(t, u *ir.Type) bool {
	return t.IsVector() == u.IsVector() && t.IsTensor() == u.IsTensor() && slices.Equal(t.Shape(), u.Shape())
}

// Bit returns the bits of a boolean.
func Bit(v bool) uint64 {
	if v {
		return 1
	}
	return 0
}
