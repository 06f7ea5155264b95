package linalg

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
)

// Hazard is the reason why one op must run after another.
type Hazard uint8

// The hazards.
const (
	ReadAfterWrite Hazard = iota
	WriteAfterRead
	WriteAfterWrite
)

func (h Hazard) String() string { return [...]string{"RAW", "WAR", "WAW"}[h] }

// Dependence says that the structured op To must run after From.
type Dependence struct {
	Hazard   Hazard
	From, To *ir.Op
	// FromOperand and ToOperand are the operands that may share elements.
	// Positions past an op's operands count the values that its body captures.
	FromOperand, ToOperand int
}

// Dependences lists, in program order, what the structured ops of each function under root depend on.
// On tensors that follows values through slices and reshapes. On memrefs it is every earlier op that may touch the
// same elements, if either writes them. The arguments of a function are taken not to overlap.
func Dependences(root *ir.Op) (all []Dependence, err error) {
	defer pass.Recover("linalg-print-dependences", &err)
	// Comparing views emits index arithmetic, so that is done on a copy.
	scratch := root.Clone(ir.Mapping{})
	originals, ops := map[*ir.Op]*ir.Op{}, slices.Collect(root.Walk())
	copies := slices.Collect(scratch.Walk())
	views := view.NewCache()
	var earlier []*Structured
	for i, op := range copies {
		originals[op] = ops[i]
		if op.Has(ir.Isolated) {
			earlier = nil
		}
		s, ok := AsStructured(op)
		if !ok {
			continue
		}
		all = append(all, s.flows()...)
		for _, e := range earlier {
			all = append(all, conflicts(e, s, views)...)
		}
		if op.NumResults() == 0 {
			earlier = append(earlier, s)
		}
	}
	for i, d := range all {
		all[i].From, all[i].To = originals[d.From], originals[d.To]
	}
	return all, nil
}

// access says how the op uses one of its [ir.Op.Inputs].
func (s *Structured) access(i int) (reads, writes bool) {
	if i >= s.Op.NumArgs() {
		return true, s.hasEffects()
	}
	return s.Reads(i), i >= len(s.Inputs)
}

// flows returns the dependences of s on the ops that made its tensors.
func (s *Structured) flows() (found []Dependence) {
	for i, v := range s.Op.Inputs() {
		for v.Type().IsTensor() && view.IsView(v) {
			v = v.Op().Arg(0)
		}
		p, ok := AsStructured(v.Op())
		if !ok {
			continue
		}
		if reads, writes := s.access(i); reads {
			found = append(found, Dependence{ReadAfterWrite, p.Op, s.Op, len(p.Inputs) + v.Index(), i})
		} else if writes {
			found = append(found, Dependence{WriteAfterWrite, p.Op, s.Op, len(p.Inputs) + v.Index(), i})
		}
	}
	return found
}

// conflicts returns the dependences of second on first through memrefs.
func conflicts(first, second *Structured, views *view.Cache) (found []Dependence) {
	later := second.Op.Inputs()
	for i, x := range first.Op.Inputs() {
		for j, y := range later {
			if !mayShare(x, y, views) {
				continue
			}
			read, wrote := first.access(i)
			reads, writes := second.access(j)
			for hazard, holds := range [...]bool{wrote && reads, read && writes, wrote && writes} {
				if holds {
					found = append(found, Dependence{Hazard(hazard), first.Op, second.Op, i, j})
				}
			}
		}
	}
	return found
}

func mayShare(x, y *ir.Value, views *view.Cache) bool {
	if !x.Type().IsMemRef() || !y.Type().IsMemRef() {
		return false
	}
	if view.Root(x) != view.Root(y) {
		return view.MayOverlap(x, y)
	}
	return x == y || !views.Of(x).Disjoint(views.Of(y))
}
