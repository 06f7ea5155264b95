package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Work estimates the instructions of some ops. Math functions cost more, and are counted apart.
type Work struct{ Instructions, Functions int }

// Work returns what the body does at one point, once it has the given operands.
func (s *Stage) Work(operands []*Operand) (w Work) {
	rare := s.rare()
	for op := range s.Op.Walk() {
		decodes := func(o *Operand) bool { return slices.Contains(o.Decoder, op) }
		fused := s.Combiner != nil && op.Is(arith.MulF) && slices.Contains(s.Combiner.Terms, op.Result(0))
		if op != s.Op && !fused && !rare[op] && !s.isOperand(op) && !slices.ContainsFunc(operands, decodes) {
			w.add(op)
		}
	}
	return w
}

// rare returns the ops of a product that stay the same along its last loop, such as those on the scale of a block. A tile does them once.
func (s *Stage) rare() map[*ir.Op]bool {
	last, rare := len(s.Iterators)-1, map[*ir.Op]bool{}
	if s.Kind != linalg.KindContraction || s.Iterators[last] != linalg.Reduction {
		return nil
	}
	moves := func(v *ir.Value) bool {
		if v.Op() == nil {
			return v.Block() == s.Body() && (v.Index() >= len(s.Inputs) || s.Maps[v.Index()].UsesDim(last))
		}
		return v.Block() == s.Body() && !rare[v.Op()]
	}
	for op := range s.Body().Ops() {
		rare[op] = len(op.Regions()) == 0 && !slices.ContainsFunc(op.Args(), moves) && (!op.Is(linalg.Index) || op.IntAttr("dim") != int64(last))
	}
	return rare
}

// Work returns that of decoding one value. What does not take the first source is done once for many,
// and the integer ops that pick bits out of it come down to a few.
func (o *Operand) Work() (w Work) {
	const picking = 2
	fresh, integers := []*ir.Value{o.Sources[0].Element}, 0
	for _, op := range slices.SortedFunc(slices.Values(o.Decoder), inBlockOrder) {
		if !slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return slices.Contains(fresh, v) }) {
			continue
		}
		if fresh = append(fresh, op.Result(0)); op.Is(arith.ShRUI, arith.ShRSI, arith.ShLI, arith.AndI, arith.AddI, arith.SubI, arith.ExtUI, arith.ExtSI) {
			integers++
		} else {
			w.add(op)
		}
	}
	w.Instructions += min(integers, picking)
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
	case t != nil && t.IsNarrowFloat() && op.Def.Dialect() == "arith":
		w.Instructions += 64 // integer instructions round the result
	case op.Is(memref.Load):
		w.Instructions += 32
	case op.Def.Dialect() == "math" && !op.Is(math.AbsF, math.Fma):
		w.Functions++
	case op.Is(arith.DivF, arith.DivSI, arith.DivUI, arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI, arith.RemSI, arith.RemUI,
		arith.MaximumF, arith.MinimumF, arith.ExtF):
		w.Instructions += 4
	case t != nil && t.IsInt() && t.Width() < 32 && op.Is(arith.IndexCast, arith.MulI, arith.AddI, arith.SubI, arith.AndI, arith.ShRUI, arith.TruncI):
		w.Instructions++ // the word that holds it will do
	case t != nil && t.Width() != 32 && t != ir.Index && t != ir.I1:
		w.Instructions += 8
	default:
		w.Instructions++
	}
}
