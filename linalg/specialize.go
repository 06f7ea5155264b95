package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Specialize replaces a generic by the named op that means the same, and returns that, or nil if there is none.
func (s *Structured) Specialize() *ir.Op {
	if len(s.Outputs) != 1 || slices.ContainsFunc(slices.Collect(s.Body().Ops()), func(op *ir.Op) bool { return op.Effects() == ir.Writes }) {
		return nil
	}
	named := s.asMove()
	for i := 0; named == nil && i < len(rows); i++ {
		named = s.asRow(&rows[i])
	}
	if named != nil {
		s.Op.ReplaceWith(named.Results()...)
	}
	return named
}

// asMove creates the fill, transpose or broadcast that the op is, or returns nil.
func (s *Structured) asMove() *ir.Op {
	b, out, yielded := ir.Before(s.Op), s.Outputs[0], s.Body().Last().Arg(0)
	if s.Kind() > KindCopy || !s.coversOutput(len(s.Inputs)) {
		return nil
	}
	switch {
	case yielded.Block() != s.Body():
		return NewNamed(b, "fill", []*ir.Value{yielded}, out)
	case yielded.Op() != nil:
		return NewNamed(b, "fill", b.Clone(yielded.Op(), ir.Mapping{}).Results(), out)
	case yielded.Index() >= len(s.Inputs):
		return nil
	}
	in := s.Inputs[yielded.Index():][:1]
	if !isIndexed(in[0].Type()) {
		return NewNamed(b, "fill", in, out)
	}
	from, projected := s.Maps[yielded.Index()].Projected()
	to, _ := s.Maps[len(s.Inputs)].Projected()
	var taken, added []int64
	for dim, loop := range to {
		if i := slices.Index(from, loop); i >= 0 {
			taken = append(taken, int64(i))
		} else {
			added = append(added, int64(dim))
		}
	}
	switch ordered := slices.IsSorted(taken); {
	case !projected || !ordered && added != nil || !slices.IsSorted(to) && s.Reorderable() != nil:
		return nil
	case added != nil:
		return NewNamed(b, "broadcast", in, out, ir.NamedAttr{Name: "dimensions", Value: ir.Array(ir.I64, added...)})
	case !ordered:
		return NewNamed(b, "transpose", in, out, ir.NamedAttr{Name: "permutation", Value: ir.Array(ir.I64, taken...)})
	}
	return NewNamed(b, "copy", in, out)
}

// asRow creates the op of a row if it means the same as s, and else returns nil.
func (s *Structured) asRow(r *row) *ir.Op {
	if r.has(withdrawn) || r.name == "elementwise" || r.name == "fill" || r.inputs() != len(s.Inputs) {
		return nil
	}
	// A matmul may have maps of its own, but one with the default maps is found first.
	tries := [][]ir.NamedAttr{nil}
	switch own := (ir.NamedAttr{Name: indexingMaps, Value: ir.List(s.Maps...)}); {
	case r.name == "contract":
		tries = [][]ir.NamedAttr{{own}}
	case r.has(remapped):
		tries = append(tries, r.transposed(len(s.Iterators))...)
	case r.has(strided):
		tries = [][]ir.NamedAttr{s.steps(len(r.windows()))}
	}
	for _, attrs := range slices.Clone(tries) {
		if r.has(casting) {
			unsigned := ir.NamedAttr{Name: "cast", Value: ir.DialectAttr{Name: "linalg.type_fn", Body: "cast_unsigned"}}
			tries = append(tries, append(slices.Clone(attrs), unsigned))
		}
	}
	for _, attrs := range tries {
		if named := s.try(r, attrs); named != nil {
			return named
		}
	}
	return nil
}

// transposed returns the maps of a matmul of which one factor or both are transposed.
func (r *row) transposed(loops int) (tries [][]ir.NamedAttr) {
	for flips := 1; flips < 4 && loops == len(r.loops); flips++ {
		maps := r.defaultMaps(nil)
		for i, m := range maps[:2] {
			if results, last := slices.Clone(m.Results), len(m.Results)-1; flips>>i&1 != 0 {
				results[last-1], results[last] = results[last], results[last-1]
				maps[i] = ir.Map(loops, 0, results...)
			}
		}
		tries = append(tries, []ir.NamedAttr{{Name: indexingMaps, Value: ir.List(maps...)}})
	}
	return tries
}

// steps returns the strides and dilations that the first input has, if it slides along that many axes.
func (s *Structured) steps(axes int) []ir.NamedAttr {
	var factors [2][]uint64
	for _, e := range s.Maps[0].Results {
		weights, _, _ := e.Linear(s.Loops())
		for loop, w := range weights {
			if it := s.Iterators[loop]; e.Kind != ir.AffineDim && w > 0 {
				factors[it] = append(factors[it], uint64(w))
			}
		}
	}
	if len(factors[Parallel]) != axes || len(factors[Reduction]) != axes {
		return nil
	}
	t := ir.TensorType(ir.I64, int64(axes))
	return []ir.NamedAttr{{Name: "strides", Value: ir.Dense(t, factors[Parallel]...)}, {Name: "dilations", Value: ir.Dense(t, factors[Reduction]...)}}
}

// try creates a named op on the operands of s, and keeps it if the two mean the same.
func (s *Structured) try(r *row, attrs []ir.NamedAttr) (named *ir.Op) {
	op := ir.Before(s.Op).NewGrouped(ir.LookupOp("linalg."+r.name), ir.TypesOf(s.Op.Results()), s.Inputs, s.Outputs)
	for _, a := range attrs {
		op.SetAttr(a.Name, a.Value)
	}
	defer func() {
		// A body that cannot be built on these types ends in an error, as it does for the parser.
		if fault := recover(); fault != nil {
			if _, ok := fault.(*ir.Error); !ok {
				panic(fault)
			}
		}
		if named == nil {
			op.Erase()
		}
	}()
	r.finish(op)
	if other, _ := AsStructured(op); s.sameLoops(other) && sameBody(s.Body(), other.Body()) {
		return op
	}
	return nil
}

// sameLoops reports whether other has the loops and maps of s, in an order that gives the same result.
func (s *Structured) sameLoops(other *Structured) bool {
	if s.Loops() != other.Loops() {
		return false
	}
	renamed, order := make([]*ir.AffineExpr, s.Loops()), make([]int, s.Loops())
	for i, m := range s.Maps {
		if len(m.Results) != len(other.Maps[i].Results) {
			return false
		}
		for dim, e := range m.Results {
			if loop, ok := e.AsDim(); ok && other.Maps[i].Results[dim].Kind == ir.AffineDim {
				renamed[loop] = other.Maps[i].Results[dim]
				order[renamed[loop].N] = loop
			}
		}
	}
	for loop, e := range renamed {
		if e == nil || order[e.N] != loop || s.Iterators[loop] != other.Iterators[e.N] {
			return false
		}
	}
	for i, m := range s.Maps {
		for dim, e := range m.Results {
			ours, constant, linear := e.Substitute(renamed, nil).Linear(s.Loops())
			if theirs, _, _ := other.Maps[i].Results[dim].Linear(s.Loops()); !linear || constant != 0 || !slices.Equal(ours, theirs) {
				return false
			}
		}
	}
	return s.CanInterchange(order) == nil
}

// sameBody reports whether two bodies yield the same function of their arguments.
func sameBody(x, y *ir.Block) bool {
	var same func(v, w *ir.Value) bool
	same = func(v, w *ir.Value) bool {
		a, b := v.Op(), w.Op()
		switch {
		case a == nil || b == nil:
			return a == b && v.Block() == x && v.Index() == w.Index()
		case a.Def != b.Def || v.Type() != w.Type() || a.Attr("value") != b.Attr("value") || a.Is(Index):
			return false
		}
		return slices.EqualFunc(a.Args(), b.Args(), same) || a.Has(ir.Commutative) && same(a.Arg(0), b.Arg(1)) && same(a.Arg(1), b.Arg(0))
	}
	return same(x.Last().Arg(0), y.Last().Arg(0))
}
