package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Attention is a chain that runs in one pass, seen as two products. The rows of both are the queries.
type Attention struct {
	// The columns of Scores, and the depth of Values, are the keys. The rows' factor of Values is no operand, but Weight.
	Scores, Values *Product
	Weight         *ir.Value
	// Queries is the longest loop that neither keys nor values move with, or -1. Columns is that of the result.
	Queries, Keys, Columns int
}

// Attention returns nil unless each lane can take some queries and some keys, or some columns, through all other stages.
func (k *Kernel) Attention() *Attention {
	if k.Online() == nil {
		return nil
	}
	a := &Attention{Keys: k.Inner()[0], Queries: -1}
	products := slices.DeleteFunc(slices.Clone(k.Stages), func(s *Stage) bool { return !s.Inner || len(k.localsOf(s)) == 0 })
	if len(products) != 2 || slices.ContainsFunc(products, func(s *Stage) bool { return len(k.localsOf(s)) > 1 || s.Combiner == nil || len(s.Outputs) > 1 }) {
		return nil
	}
	a.Scores, a.Values = &Product{Stage: products[0], Depth: k.localsOf(products[0])}, &Product{Stage: products[1], Depth: k.Inner(), Sum: ir.F32}
	a.Columns = k.localsOf(products[1])[0]
	if !a.matchScores(k) || !a.matchValues(k) || !k.StateFitsWords() ||
		slices.ContainsFunc(k.Stages, func(s *Stage) bool { return !s.Inner && !a.keepsToColumns(k, s) }) {
		return nil
	}
	rows := slices.DeleteFunc(k.Outer(), func(loop int) bool { return k.Loops[loop].Local })
	for _, loop := range rows {
		shared := !a.Scores.Factors[Columns].Uses(loop) && !a.Values.Factors[Columns].Uses(loop)
		if shared && (a.Queries < 0 || k.Loops[loop].likelySize() >= k.Loops[a.Queries].likelySize()) {
			a.Queries = loop
		}
	}
	for _, p := range []*Product{a.Scores, a.Values} {
		if p.Batch = slices.DeleteFunc(slices.Clone(rows), func(loop int) bool { return loop == a.Queries }); a.Queries >= 0 {
			p.Factors[Rows].Side = []int{a.Queries}
		}
	}
	a.Scores.Factors[Columns].Side, a.Values.Factors[Columns].Side = []int{a.Keys}, []int{a.Columns}
	return a
}

// StateFitsWords reports whether all that the reductions carry is f32 or i1, which can pass through an array of f32.
func (k *Kernel) StateFitsWords() bool {
	return !slices.ContainsFunc(k.Stages, func(s *Stage) bool {
		return s.Reduces && slices.ContainsFunc(s.Combiner.Terms, func(v *ir.Value) bool { return v.Type() != ir.F32 && v.Type() != ir.I1 })
	})
}

// likelySize ranks loops by their length.
func (l Loop) likelySize() int64 {
	if l.Size.IsConst() || l.Few() > 0 {
		return max(l.Size.C, l.Few())
	}
	return 1 << 32
}

func (k *Kernel) localsOf(s *Stage) []int {
	return slices.DeleteFunc(k.Outer(), func(loop int) bool { return !k.Loops[loop].Local || !s.uses(loop) })
}

func (a *Attention) matchScores(k *Kernel) bool {
	p := a.Scores
	if p.Stage.Reduces || k.local(p.Output()) || !p.matchBody(k) || p.Sum != ir.F32 {
		return false
	}
	if p.Factors[Rows].Uses(a.Keys) {
		slices.Reverse(p.Factors[:])
	}
	return !p.Factors[Rows].Uses(a.Keys)
}

func (a *Attention) matchValues(k *Kernel) bool {
	p, s := a.Values, a.Values.Stage
	sum, term := k.Online().Sums[p.Output()], s.Combiner.Terms[0]
	if sum == nil || !s.Harmless() || len(s.loads) > 0 || !p.Output().Uses(a.Columns) || term.DefinedBy(arith.MulF) == nil ||
		slices.ContainsFunc(s.Indices, func(index *Access) bool { return index != nil && index.Uses(a.Columns) }) {
		return false
	}
	values := k.factor(s, term.Op().Arg(1-sum.Side))
	if values == nil || values.Value.OnlyUse() == nil || slices.ContainsFunc(k.Operands(s), func(o *Operand) bool {
		return o.Uses(a.Columns) && !slices.Contains(values.Sources, o.Sources[0])
	}) {
		return false
	}
	a.Weight, p.Factors[Columns].Operand = term.Op().Arg(sum.Side), values
	return true
}

// keepsToColumns reports whether a stage takes whole rows, or else each column of the result alone.
func (a *Attention) keepsToColumns(k *Kernel, s *Stage) bool {
	locals := k.localsOf(s)
	return len(locals) == 0 || slices.Equal(locals, []int{a.Columns}) &&
		!slices.ContainsFunc(s.Accesses(), func(access *Access) bool { return access.Write && !access.Uses(a.Columns) })
}

// NarrowWeight returns the f16 that the weight is widened from, or nil.
func (a *Attention) NarrowWeight() *ir.Value {
	if cast := a.Weight.DefinedBy(arith.ExtF); cast != nil && cast.Arg(0).Type() == ir.F16 {
		return cast.Arg(0)
	}
	return nil
}
