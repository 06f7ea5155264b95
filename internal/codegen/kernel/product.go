package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// The two sides of a [Product].
const (
	Rows = iota
	Columns
)

// Product is a kernel seen as a batch of matrix products. Several loops may make up its rows, its columns
// or its depth, which is how a convolution is one too.
type Product struct {
	Stage *Stage
	// Factors are those that move with the rows and with the columns. The output is contiguous along the columns, if at all.
	Factors [2]Factor
	// Batch and Depth list loops, the fastest last.
	Batch, Depth []int
	// Sum is the type to add up in: f32 or i32.
	Sum *ir.Type
}

// Factor is an operand of a [Product].
type Factor struct {
	*Operand
	// Side has the outer loops that only this factor moves with, the fastest last.
	Side []int
}

// Narrow returns the value that the last op of the decoder widens, and that op. Without one it returns the factor and nil.
func (f Factor) Narrow() (*ir.Value, *ir.OpDef) {
	if op := f.Value.Op(); op.Is(arith.ExtF, arith.ExtSI, arith.ExtUI) {
		return op.Arg(0), op.Def
	}
	return f.Value, nil
}

// Fastest returns the last of the factor's own loops.
func (f Factor) Fastest() int { return f.Side[len(f.Side)-1] }

// Product returns nil unless just one stage has inner loops, and it sums the products of two operands.
func (k *Kernel) Product() *Product {
	p := &Product{Stage: k.onlySum(), Depth: k.Inner()}
	if p.Stage == nil || !p.Stage.Reduces || !p.matchBody(k) {
		return nil
	}
	for _, loop := range k.Outer() {
		switch rows, columns := &p.Factors[Rows], &p.Factors[Columns]; {
		case rows.Uses(loop) == columns.Uses(loop):
			p.Batch = append(p.Batch, loop)
		case rows.Uses(loop):
			rows.Side = append(rows.Side, loop)
		default:
			columns.Side = append(columns.Side, loop)
		}
	}
	if len(p.Factors[Rows].Side) == 0 || len(p.Factors[Columns].Side) == 0 {
		return nil
	}
	if slices.ContainsFunc(p.Factors[Rows].Side, p.Output().adjacent) {
		slices.Reverse(p.Factors[:])
	}
	for _, f := range p.Factors {
		moveLast(f.Side, f.Sources[0].adjacent)
		moveLast(p.Depth, f.Sources[0].adjacent)
	}
	moveLast(p.Factors[Columns].Side, p.Output().adjacent)
	return p
}

// onlySum returns the stage with inner loops if there is just one, which has a combiner and one output. Otherwise it returns nil.
func (k *Kernel) onlySum() *Stage {
	stages := slices.DeleteFunc(slices.Clone(k.Stages), func(s *Stage) bool { return !s.Inner })
	if len(stages) != 1 || stages[0].Combiner == nil || len(stages[0].Outputs) != 1 {
		return nil
	}
	return stages[0]
}

// Output returns the operand that the sums are added to.
func (p *Product) Output() *Access { return p.Stage.Operands[len(p.Stage.Inputs)] }

func (a *Access) adjacent(loop int) bool { return a.Strides[loop].Is(1) }

// moveLast moves the last loop that is wanted to the end of loops.
func moveLast(loops []int, wanted func(int) bool) {
	for i, loop := range slices.Backward(loops) {
		if wanted(loop) {
			copy(loops[i:], loops[i+1:])
			loops[len(loops)-1] = loop
			return
		}
	}
}

func (p *Product) matchBody(k *Kernel) bool {
	s := p.Stage
	if !s.Harmless() || len(s.loads) > 0 {
		return false
	}
	add, term := s.Combiner.Ops[0], s.Combiner.Terms[0]
	switch {
	case term.Type() == ir.Index || term.Type().Width() > 32:
		return false
	case add == arith.AddF && term.Type() == ir.F32 && term.Op().Is(arith.MulF):
		p.Sum = ir.F32
	case add == arith.AddI && term.Op().Is(arith.MulI):
		p.Sum = ir.I32
	default:
		return false
	}
	for side, v := range term.Op().Args() {
		if p.Factors[side].Operand = k.factor(s, v); p.Factors[side].Operand == nil {
			return false
		}
	}
	return true
}
