package golang

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Package math takes only float64, which many devices lack. So float32(math.Sqrt(float64(x))) is computed in float32.

// formula computes a float from others of its type.
type formula func(args ...*ir.Value) *ir.Value

func (t *translator) applying(def *ir.OpDef) formula {
	return func(args ...*ir.Value) *ir.Value { return t.op(def, args...) }
}

// narrow returns some float64 values as float32, or nil unless all are known to be just that.
func (t *translator) narrow(args ...*ir.Value) (singles []*ir.Value) {
	for _, v := range args {
		c, isConstant := v.Constant().(ir.ScalarAttr)
		switch {
		case v.Type() != ir.F64:
			return nil
		case v.Op().Is(arith.ExtF):
			singles = append(singles, v.Op().Arg(0))
		case isConstant && (math.IsNaN(c.Float()) || float64(float32(c.Float())) == c.Float()):
			singles = append(singles, t.float(ir.F32, c.Float()))
		default:
			return nil
		}
	}
	return singles
}

// exactly applies a formula that never rounds.
func (t *translator) exactly(f formula, args ...*ir.Value) *ir.Value {
	if singles := t.narrow(args...); singles != nil {
		return t.cast(arith.ExtF, ir.F64, f(singles...))
	}
	return f(args...)
}

// roughly applies a formula, which may be computed in float32 instead if its result is only rounded to that.
func (t *translator) roughly(f formula, args ...*ir.Value) *ir.Value {
	v := f(args...)
	if singles := t.narrow(args...); singles != nil && t.narrow(v) == nil && v.Constant() == nil {
		t.singles[v] = func() *ir.Value { return f(singles...) }
	}
	return v
}

// rounded converts a float64 to float32.
func (t *translator) rounded(v *ir.Value) *ir.Value {
	if singles := t.narrow(v); singles != nil {
		return singles[0]
	}
	if f := t.singles[v]; f != nil && !t.onHost {
		return f()
	}
	return t.cast(arith.TruncF, ir.F32, v)
}
