package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Work estimates the instructions of some ops. Math functions cost more, and are counted apart.
type Work struct{ Instructions, Functions int }

// Work returns what the body does at one point, once it has the given operands.
func (s *Stage) Work(operands []*Operand) (w Work) {
	for op := range s.Op.Walk() {
		decodes := func(o *Operand) bool { return slices.Contains(o.Decoder, op) }
		fused := s.Combiner != nil && op.Is(arith.MulF) && slices.Contains(s.Combiner.Terms, op.Result(0))
		if op != s.Op && !fused && !s.isOperand(op) && !slices.ContainsFunc(operands, decodes) {
			w.add(op)
		}
	}
	return w
}

// Work returns that of decoding one value.
func (o *Operand) Work() (w Work) {
	for _, op := range o.Decoder {
		w.add(op)
	}
	return w
}

func (w *Work) add(op *ir.Op) {
	var t *ir.Type
	if op.NumResults() > 0 {
		t = op.Result(0).Type()
	}
	switch {
	case op.Has(ir.Terminator), op.Has(ir.ConstantLike):
	case op.Is(scf.For, scf.While) || mathlib.Trips(op) > 0:
		w.Instructions += 300 // a driver takes minutes over a hundred loops in a row
	case (t == ir.F16 || t == ir.BF16) && op.Def.Dialect() == "arith":
		w.Instructions += 64 // integer instructions round the result
	case op.Is(memref.Load):
		w.Instructions += 32
	case op.Def.Dialect() == "math" && !op.Is(math.AbsF, math.Fma):
		w.Functions++
	case op.Is(arith.DivF, arith.DivSI, arith.DivUI, arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI, arith.RemSI, arith.RemUI,
		arith.MaximumF, arith.MinimumF, arith.ExtF):
		w.Instructions += 4
	case t != nil && t.Width() != 32 && t != ir.Index && t != ir.I1:
		w.Instructions += 8
	default:
		w.Instructions++
	}
}
