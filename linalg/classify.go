package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Kind is what a structured op computes, as its maps and body show. The op's name plays no part.
type Kind uint8

// The kinds, from the lightest to the heaviest.
const (
	// KindFill writes one value everywhere.
	KindFill Kind = iota
	// KindCopy moves elements: a copy, a transpose or a broadcast.
	KindCopy
	// KindElementwise is any other op with only parallel loops.
	KindElementwise
	// KindReduction is any op with a reduction loop that is none of the following.
	KindReduction
	// KindPooling reduces a sliding window.
	KindPooling
	// KindContraction sums products of inputs whose maps only select loops.
	KindContraction
	// KindConvolution sums products over a sliding window.
	KindConvolution
)

func (k Kind) String() string {
	return [...]string{"fill", "copy", "elementwise", "reduction", "pooling", "contraction", "convolution"}[k]
}

// Kind classifies the op.
func (s *Structured) Kind() Kind {
	if slices.Contains(s.Iterators, Reduction) {
		switch products, slides := s.sumsProducts(), slices.ContainsFunc(s.Maps, s.slides); {
		case products && slides:
			return KindConvolution
		case products:
			return KindContraction
		case slides:
			return KindPooling
		}
		return KindReduction
	}
	body := s.Body()
	if len(s.Outputs) != 1 || body.First() != body.Last() && body.Last().Arg(0).Constant() == nil {
		return KindElementwise
	}
	if v := body.Last().Arg(0); v.Block() == body && v.Op() == nil && isIndexed(s.Op.Arg(v.Index()).Type()) {
		return KindCopy
	}
	return KindFill
}

// slides reports whether one subscript of m moves with both a parallel and a reduction loop.
func (s *Structured) slides(m *ir.AffineMap) bool {
	return slices.ContainsFunc(m.Results, func(e *ir.AffineExpr) bool {
		var uses [2]bool
		for loop, it := range s.Iterators {
			uses[it] = uses[it] || e.UsesDim(loop)
		}
		return uses[Parallel] && uses[Reduction]
	})
}

func (s *Structured) sumsProducts() bool {
	if len(s.Outputs) != 1 || len(s.Inputs) < 2 {
		return false
	}
	def, term := s.Combiner(0)
	return (def == arith.AddF || def == arith.AddI) && term.Op().Is(arith.MulF, arith.MulI) && term.Op().Arg(0) != term.Op().Arg(1)
}

// Combiner returns op and x if the body updates an output as op(output, x), where op is associative and
// commutative and nothing else depends on the output. Such a reduction may run in any order. Otherwise it returns nil.
func (s *Structured) Combiner(output int) (op *ir.OpDef, x *ir.Value) {
	update := s.updater(output)
	if update == nil || arith.Identity(update.Def, update.Result(0).Type()) == nil {
		return nil, nil
	}
	return update.Def, update.Arg(1 - s.Body().Arg(len(s.Inputs)+output).OnlyUse().Index)
}

// updater returns the op that takes an output's old element to its new one, if nothing else depends on either.
func (s *Structured) updater(output int) *ir.Op {
	body := s.Body()
	use, yielded := body.Arg(len(s.Inputs)+output).OnlyUse(), body.Last().Arg(output)
	if use == nil || use.Op != yielded.Op() || yielded.OnlyUse() == nil {
		return nil
	}
	return use.Op
}
