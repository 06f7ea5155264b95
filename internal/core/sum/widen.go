package sum

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// Convert extends or rounds a float to type t. It returns a value that has that type as it is.
func Convert(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	switch op := v.Op(); {
	case v.Type() == t:
		return v
	case v.Type().Elem().Width() > t.Elem().Width():
		return b.Value(arith.TruncF, t, v)
	case op.Is(arith.SIToFP, arith.UIToFP) && op.Arg(0).Type().Elem().Width() <= 8 && v.Type().Elem().Width() >= 16:
		return b.Value(op.Def, t, op.Arg(0)) // a byte is exact in f16 and bf16
	}
	return b.Value(arith.ExtF, t, v)
}

// Term computes in f32 what the op that sums, inside, adds for v.
func Term(b *ir.Builder, v *ir.Value, inside *ir.Op) *ir.Value {
	if factors := Factors(v, inside); len(factors) == 2 {
		return product(b, factors[0], factors[1])
	}
	return Convert(b, v, ir.F32)
}

func product(b *ir.Builder, x, y *ir.Value) *ir.Value {
	return arith.Binary(b, arith.MulF, Convert(b, x, ir.F32), Convert(b, y, ir.F32))
}

// Widen changes the body in place to take and yield the sum as an f32. The caller adapts the op around it.
func (s *Sum) Widen() {
	for v := range s.Partial {
		v.SetType(ir.F32)
	}
	for _, op := range s.Steps {
		b := ir.Before(op)
		if op.Is(math.Fma) {
			// The product is exact in f32.
			op.Def = arith.AddF
			op.SetArgs(op.Arg(2), product(b, op.Arg(0), op.Arg(1)))
			continue
		}
		for i, v := range op.Args() {
			if !s.Partial[v] {
				op.SetArg(i, Term(b, v, s.Accumulator.Block().Parent()))
			}
		}
	}
}

// Fusable lets a device fuse v, a multiply-add or one step of a sum of products, and returns v.
func Fusable(v *ir.Value) *ir.Value {
	ops := []*ir.Op{v.Op()}
	if v.Op().Is(arith.AddF) {
		i := slices.IndexFunc(v.Op().Args(), func(term *ir.Value) bool { return term.Op().Is(arith.MulF) && term.OnlyUse() != nil })
		if i < 0 {
			return v
		}
		ops = append(ops, v.Op().Arg(i).Op())
	}
	for _, op := range ops {
		if flags, _ := op.Attr("fastmath").(ir.DialectAttr); v.Type().Elem().IsFloat() && (op.NumArgs() == 3 || len(ops) == 2) && (flags.Body == "" || flags.Body == "none") {
			op.SetAttr("fastmath", ir.DialectAttr{Name: "arith.fastmath", Body: "contract"})
		}
	}
	return v
}
