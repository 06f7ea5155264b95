package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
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
	*Access
	// Loops are the outer loops that only this factor moves with, the fastest last.
	Loops []int
	// Cast converts an element before it is multiplied. It may be nil.
	Cast *ir.OpDef
}

// Fastest returns the last of the factor's own loops.
func (f Factor) Fastest() int { return f.Loops[len(f.Loops)-1] }

// Product returns nil unless just one stage has inner loops, and it sums the products of two operands.
func (k *Kernel) Product() *Product {
	stages := slices.DeleteFunc(slices.Clone(k.Stages), func(s *Stage) bool { return !s.Inner })
	if len(stages) != 1 {
		return nil
	}
	p := &Product{Stage: stages[0], Depth: k.Inner()}
	if !p.matchBody() || k.Writes(p.Factors[Rows].Root) || k.Writes(p.Factors[Columns].Root) {
		return nil
	}
	for _, loop := range k.Outer() {
		switch rows, columns := &p.Factors[Rows], &p.Factors[Columns]; {
		case rows.Uses(loop) == columns.Uses(loop):
			p.Batch = append(p.Batch, loop)
		case rows.Uses(loop):
			rows.Loops = append(rows.Loops, loop)
		default:
			columns.Loops = append(columns.Loops, loop)
		}
	}
	if len(p.Factors[Rows].Loops) == 0 || len(p.Factors[Columns].Loops) == 0 {
		return nil
	}
	if slices.ContainsFunc(p.Factors[Rows].Loops, p.Output().adjacent) {
		slices.Reverse(p.Factors[:])
	}
	for _, f := range p.Factors {
		moveLast(f.Loops, f.adjacent)
		moveLast(p.Depth, f.adjacent)
	}
	moveLast(p.Factors[Columns].Loops, p.Output().adjacent)
	return p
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

func (p *Product) matchBody() bool {
	s := p.Stage
	if !s.Reduces || len(s.Combiners) != 1 || !s.Harmless() || len(s.Loads) > 0 {
		return false
	}
	add, term := s.Combiner(0)
	switch {
	case term == nil || term.Type() == ir.Index || term.Type().Width() > 32:
		return false
	case add == arith.AddF && term.Op().Is(arith.MulF):
		p.Sum = ir.F32
	case add == arith.AddI && term.Op().Is(arith.MulI):
		p.Sum = ir.I32
	default:
		return false
	}
	for i, v := range term.Op().Args() {
		if v.Op().Is(arith.ExtF, arith.ExtSI, arith.ExtUI, arith.SIToFP, arith.UIToFP) {
			p.Factors[i].Cast, v = v.Op().Def, v.Op().Arg(0)
		}
		if v.Op() != nil || v.Block() != s.Body() || s.Operands[v.Index()] == nil {
			return false
		}
		p.Factors[i].Access = s.Operands[v.Index()]
	}
	return true
}

// SplitProducts cuts the depth of each product into as many parts as parts says, in the way of [SplitReductions].
func SplitProducts(root *ir.Op, parts func(*Kernel) int64) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			if k := New(op, views); k != nil && k.Product() != nil {
				if n := parts(k); n > 1 {
					split(k.Stages[0], views, n, int(n))
				}
			}
		}
	}
}
