// Package formula writes scalar arith and math ops as Go expressions.
//
// Where a method takes an operand of type any, that is a [Val], or an int, int64, uint64 or float64
// that becomes a constant of the receiver's type.
package formula

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Builder emits formulas in one function, at whose start it keeps the constants.
type Builder struct {
	*ir.Builder
	entry     *ir.Block
	constants map[ir.ScalarAttr]*ir.Value
}

// In returns a builder for the body of fn. It has no place until [Builder.Before] gives it one.
func In(fn *ir.Op) *Builder {
	return &Builder{entry: fn.Body(0), constants: map[ir.ScalarAttr]*ir.Value{}}
}

// Before moves the builder to just before op.
func (b *Builder) Before(op *ir.Op) { b.Builder = ir.Before(op) }

// Inside calls emit with the builder moved to the place of inner.
func (b *Builder) Inside(inner *ir.Builder, emit func()) {
	outer := b.Builder
	b.Builder = inner
	emit()
	b.Builder = outer
}

// Val is a scalar value, with the builder that its methods emit through.
type Val struct {
	*ir.Value
	B *Builder
}

// Of wraps a value.
func (b *Builder) Of(v *ir.Value) Val { return Val{v, b} }

// OfAll wraps values.
func (b *Builder) OfAll(values []*ir.Value) []Val {
	wrapped := make([]Val, len(values))
	for i, v := range values {
		wrapped[i] = Val{v, b}
	}
	return wrapped
}

// Values unwraps values.
func Values(wrapped ...Val) []*ir.Value {
	values := make([]*ir.Value, len(wrapped))
	for i, v := range wrapped {
		values[i] = v.Value
	}
	return values
}

// Const returns the number n in type t. A uint64 gives the bits, and a Val stands for itself.
func (b *Builder) Const(t *ir.Type, n any) Val {
	var attr ir.ScalarAttr
	switch n := n.(type) {
	case Val:
		return n
	case int:
		return b.Const(t, int64(n))
	case int64:
		attr = ir.IntAttr(t, n)
		if t.IsFloat() {
			attr = ir.FloatAttr(t, float64(n))
		}
	case uint64:
		attr = ir.IntAttr(t, int64(n))
	case float64:
		attr = ir.FloatAttr(t, n)
	default:
		panic(fmt.Sprintf("formula: %T is not a number", n))
	}
	v := b.constants[attr]
	if v == nil {
		v = arith.Const(ir.AtStart(b.entry, b.Loc), attr)
		b.constants[attr] = v
	}
	return Val{v, b}
}

// Op emits an op with one result, of type t. An integer op that folds leaves nothing behind.
func (b *Builder) Op(def *ir.OpDef, t *ir.Type, args ...Val) Val {
	return b.folded(b.New(def, []*ir.Type{t}, Values(args...)...))
}

func (b *Builder) folded(op *ir.Op) Val {
	t := op.Result(0).Type()
	var bits [3]uint64
	constant := op.Def.Eval != nil && arith.Computable(t)
	for i := range op.NumArgs() {
		attr, ok := op.Arg(i).Constant().(ir.ScalarAttr)
		bits[i], constant = attr.Bits, constant && ok
	}
	result := op.Result(0)
	switch {
	case constant && op.Def.Dialect() == "arith":
		result = b.Const(t, op.Def.Eval(op, 0)(bits[0], bits[1], bits[2])).Value
	case op.Def.Fold != nil && (!t.IsFloat() || op.Is(arith.Select)):
		if same := op.Def.Fold(op); same != nil {
			result = same
		}
	}
	if result != op.Result(0) {
		op.Erase()
	}
	return Val{result, b}
}

// Like returns the number n in the type of x.
func (x Val) Like(n any) Val { return x.B.Const(x.Type(), n) }

// Scalar returns the value of x if it is a constant.
func (x Val) Scalar() (ir.ScalarAttr, bool) {
	attr, ok := x.Constant().(ir.ScalarAttr)
	return attr, ok
}

// Unary emits def(x).
func (x Val) Unary(def *ir.OpDef) Val { return x.B.Op(def, x.Type(), x) }

// Binary emits def(x, y).
func (x Val) Binary(def *ir.OpDef, y any) Val { return x.B.Op(def, x.Type(), x, x.Like(y)) }

// Cast emits the conversion def to type t, unless x has that type.
func (x Val) Cast(def *ir.OpDef, t *ir.Type) Val {
	if x.Type() == t {
		return x
	}
	return x.B.Op(def, t, x)
}
