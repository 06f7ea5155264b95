package untile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxAccesses bounds the work on one loop, in which every two accesses are compared.
const maxAccesses = 1 << 10

// access is an operand of a stage, or what its body loads from.
type access struct {
	*slice
	stage          *stage
	writes, loaded bool
}

// tripsAreIndependent reports whether each stage may run for all trips before the next stage starts.
func (l *loop) tripsAreIndependent() bool {
	var all []access
	for _, s := range l.stages {
		for i, operand := range s.operands {
			if writes := i >= len(s.Inputs); operand != nil && (writes || s.Reads(i)) {
				all = append(all, access{slice: operand, stage: s, writes: writes})
			}
		}
		for _, ld := range s.loads {
			all = append(all, access{slice: ld.from, stage: s, loaded: true})
		}
		// One that does the same in all trips is to run once, and so needs a trip.
		if s.tile == nil && l.mayBeEmpty {
			return false
		}
	}
	if len(all) > maxAccesses {
		return false
	}
	for i, w := range all {
		switch {
		case !w.writes:
			continue
		case w.stage.tile == nil && w.private != nil:
			continue // a buffer that starts anew, and gets the same contents, in each trip
		case w.stage.tile == nil, mayRepeat(w.base), !l.apart(w, w) && !w.accumulates():
			return false
		}
		for j, other := range all {
			if i != j && view.MayOverlap(w.base, other.base) && !l.apart(w, other) {
				return false
			}
		}
	}
	return true
}

// mayRepeat reports whether two indices of a memref may name one element.
func mayRepeat(v *ir.Value) bool {
	t := v.Type()
	if t.Layout() == nil || view.Root(v) == v {
		return view.Repeats(t)
	}
	strides, _, ok := t.Strides()
	return !ok || !t.IsStatic() || slices.Contains(strides, ir.Dynamic) || view.Repeats(t)
}

// apart reports whether x and y never meet in different trips, as both keep to the trip's own part of some dimension.
func (l *loop) apart(x, y access) bool {
	if x.base != y.base || x.loaded || y.loaded {
		return false
	}
	for d := range x.dims {
		if l.owns(x, d) && l.owns(y, d) && x.dims[d].offset.Equal(y.dims[d].offset) {
			return true
		}
	}
	return false
}

// owns reports whether an access takes no more of a dimension than it advances by.
func (l *loop) owns(a access, d int) bool {
	by, _ := l.moves(a.slice, d)
	return by > 0 && (a.dims[d].hidden || a.stage.isWalked(a.dims[d]))
}

// accumulates reports whether the trips continue a reduction into a, which the whole op would run in the same order, or may regroup.
func (a access) accumulates() bool {
	s := a.stage
	if a.private != nil || s.walked == s.spare() || s.Iterators[s.walked] != linalg.Reduction || !s.Independent() {
		return false
	}
	if slices.Index(s.Iterators, linalg.Reduction) == s.walked {
		return true
	}
	for output := range s.Outputs {
		if combiner, _ := s.Combiner(output); combiner == nil {
			return false
		}
	}
	return true
}
