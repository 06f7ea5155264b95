package vector

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// condition is an i1, or is decided already and has no value.
type condition struct {
	value *ir.Value
	never bool
}

func conditionOf(v *ir.Value) condition {
	if n, ok := v.ConstantInt(); ok {
		return condition{never: n == 0}
	}
	return condition{value: v}
}

// maskAt returns an element of a mask, which may be nil.
func (l *lowering) maskAt(b *ir.Builder, mask *ir.Value, at point) condition {
	if mask == nil {
		return condition{}
	}
	return conditionOf(l.read(b, mask, at))
}

func less(b *ir.Builder, x, y linear.Expr) condition {
	if r := y.Sub(x).Bounds(); r.Lo > 0 || r.Hi <= 0 {
		return condition{never: r.Hi <= 0}
	}
	return condition{value: arith.Compare(b, arith.SLT, x.Emit(b), y.Emit(b))}
}

// within tests that x is in [0, size).
func within(b *ir.Builder, x, size linear.Expr) condition {
	return less(b, linear.Const(-1), x).and(b, less(b, x, size))
}

func (c condition) and(b *ir.Builder, d condition) condition {
	switch {
	case c.never || d.value == nil && !d.never:
		return c
	case d.never || c.value == nil:
		return d
	}
	return condition{value: arith.Binary(b, arith.AndI, c.value, d.value)}
}

// emit returns c as an i1.
func (c condition) emit(b *ir.Builder) *ir.Value {
	if c.value == nil {
		return arith.Const(b, ir.BoolAttr(!c.never))
	}
	return c.value
}

// guard runs then only if c holds, and else gives the values of otherwise.
func (c condition) guard(b *ir.Builder, then, otherwise func(b *ir.Builder) []*ir.Value) []*ir.Value {
	switch {
	case c.never:
		return otherwise(b)
	case c.value == nil:
		return then(b)
	}
	return scf.NewIf(b, c.value, then, otherwise).Results()
}

// either is guard for one value.
func (c condition) either(b *ir.Builder, then, otherwise func(b *ir.Builder) *ir.Value) *ir.Value {
	return c.guard(b,
		func(b *ir.Builder) []*ir.Value { return []*ir.Value{then(b)} },
		func(b *ir.Builder) []*ir.Value { return []*ir.Value{otherwise(b)} })[0]
}

// choose is either, for values that are cheap and safe to compute in any case.
func (c condition) choose(b *ir.Builder, then, otherwise *ir.Value) *ir.Value {
	switch {
	case c.never:
		return otherwise
	case c.value == nil:
		return then
	}
	return arith.Choose(b, c.value, then, otherwise)
}

func keep(values []*ir.Value) func(*ir.Builder) []*ir.Value {
	return func(*ir.Builder) []*ir.Value { return values }
}
