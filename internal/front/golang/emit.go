package golang

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/ir"
)

// constant returns the one value of a constant. It stands first in the function, so every region can use it.
func (t *translator) constant(a ir.ScalarAttr) *ir.Value {
	if t.constants[a] == nil {
		t.constants[a] = arith.Const(ir.AtStart(t.start.Block(), t.start.Loc), a)
	}
	return t.constants[a]
}

func (t *translator) integer(typ *ir.Type, n int64) *ir.Value { return t.constant(ir.IntAttr(typ, n)) }
func (t *translator) float(typ *ir.Type, x float64) *ir.Value {
	return t.constant(ir.FloatAttr(typ, x))
}
func (t *translator) index(n int64) *ir.Value { return t.integer(ir.Index, n) }
func (t *translator) truth(v bool) *ir.Value  { return t.constant(ir.BoolAttr(v)) }

// folded returns the result of the op that was just made, or what that simplifies to.
func (t *translator) folded(v *ir.Value) *ir.Value {
	t.spend(1)
	simpler := rewrite.Folded(v)
	if a, ok := simpler.Constant().(ir.ScalarAttr); ok {
		return t.constant(a)
	}
	if simpler == v {
		t.size++
	}
	return simpler
}

// op applies one whose result has the type of its first operand.
func (t *translator) op(def *ir.OpDef, args ...*ir.Value) *ir.Value {
	return t.folded(t.b.Value(def, args[0].Type(), args...))
}

func (t *translator) cast(def *ir.OpDef, to *ir.Type, v *ir.Value) *ir.Value {
	return t.folded(t.b.Value(def, to, v))
}

func (t *translator) compare(p arith.Predicate, x, y *ir.Value) *ir.Value {
	holds := t.folded(arith.Compare(t.b, p, x, y))
	if outcome, known := linear.Glance().Decides(holds.Op()); known {
		return t.truth(outcome)
	}
	return holds
}

func (t *translator) compareFloats(p arith.FloatPredicate, x, y *ir.Value) *ir.Value {
	if single := t.narrow(x, y); single != nil {
		x, y = single[0], single[1]
	}
	return t.folded(arith.CompareF(t.b, p, x, y))
}

func (t *translator) not(x *ir.Value) *ir.Value {
	if op := x.DefinedBy(arith.XOrI); op != nil && op.Arg(1) == t.truth(true) {
		return op.Arg(0)
	}
	return t.op(arith.XOrI, x, t.truth(true))
}

func (t *translator) and(x, y *ir.Value) *ir.Value { return t.choose(x, y, t.truth(false)) }
func (t *translator) or(x, y *ir.Value) *ir.Value  { return t.choose(x, t.truth(true), y) }

// choose returns x where cond holds, and y elsewhere.
func (t *translator) choose(cond, x, y *ir.Value) *ir.Value {
	yes, no := t.truth(true), t.truth(false)
	switch {
	case cond == yes || x == y:
		return x
	case cond == no:
		return y
	case x == yes && y == no:
		return cond
	case x == no && y == yes:
		return t.not(cond)
	case x == yes:
		return t.op(arith.OrI, cond, y)
	case y == no:
		return t.op(arith.AndI, cond, x)
	case x == no:
		return t.op(arith.AndI, t.not(cond), y)
	case y == yes:
		return t.op(arith.OrI, t.not(cond), x)
	}
	return t.folded(arith.Choose(t.b, cond, x, y))
}

// offset returns at + n * stride.
func (t *translator) offset(at, n *ir.Value, stride int64) *ir.Value {
	return t.op(arith.AddI, at, t.op(arith.MulI, n, t.index(stride)))
}

// check fails the call unless holds, where Go would panic.
func (t *translator) check(holds *ir.Value, message string) {
	if holds != t.truth(true) {
		cf.NewAssert(t.b, holds, message)
		t.size++
	}
}

// resize converts between integer types, extending by the sign or by zeros.
func (t *translator) resize(v *ir.Value, to *ir.Type, unsigned bool) *ir.Value {
	switch from := v.Type(); {
	case from == to:
		return v
	case to == ir.Index && unsigned && from.Width() < 64:
		return t.cast(arith.IndexCastUI, to, v)
	case to == ir.Index || from == ir.Index:
		return t.cast(arith.IndexCast, to, v)
	case to.Width() < from.Width():
		return t.cast(arith.TruncI, to, v)
	case unsigned:
		return t.cast(arith.ExtUI, to, v)
	}
	return t.cast(arith.ExtSI, to, v)
}

// sized returns an index as an i64, for the ops that take no index.
func (t *translator) sized(v *ir.Value) *ir.Value {
	if v.Type() == ir.Index {
		return t.resize(v, ir.I64, false)
	}
	return v
}
