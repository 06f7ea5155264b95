package schedule

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/target"
)

// maxGrowth bounds what the partial tiles at its edges may add to a packed operand.
const maxGrowth = 1.03

// packable reports whether an operand is a matrix or a filter that is known when compiling.
func packable(k *kernel.Kernel, a *kernel.Access, t *target.Target) bool {
	elem := a.Root.Type().Elem()
	bytes := float64(elem.Bytes())
	for loop, l := range k.Loops {
		if a.Uses(loop) && (!l.Size.IsConst() || !a.Strides[loop].IsConst()) {
			return false
		}
		if a.Uses(loop) {
			bytes *= float64(l.Size.C)
		}
	}
	others := slices.ContainsFunc(k.Accesses(), func(b *kernel.Access) bool { return b != a && b.Root == a.Root })
	return a.Whole && a.InBounds && a.Offset.IsConst() && LoadWidth(elem) > 1 && !others && bytes*maxGrowth <= float64(t.MaxBindingBytes) &&
		slices.ContainsFunc(k.Inner(), a.Uses) && slices.ContainsFunc(k.Outer(), a.Uses) && weights.IsConstant(a.Root) &&
		(t.CPU || !sharedMatrix(k, a))
}

func (p *planner) packable() bool {
	return slices.ContainsFunc(p.patterns, func(o pattern) bool { return o.packable })
}

// packsWhole reports whether packing would make the tiles of an operand whole vectors, at little cost in memory.
func (s *Schedule) packsWhole(k *kernel.Kernel, a *kernel.Access) bool {
	if !s.Pack || s.Rows(k) || s.Align || s.Blocked() {
		return false
	}
	elements, growth := int64(1), 1.0
	for loop, l := range k.Loops {
		if n := max(s.Consecutive(k, loop), 1); a.Uses(loop) {
			elements *= n
			growth *= float64(ceilDiv(l.Size.C, n)*n) / float64(l.Size.C)
		}
	}
	return elements%LoadWidth(a.Root.Type().Elem()) == 0 && growth <= maxGrowth
}

// Consecutive returns how many neighbouring points of a loop are loaded at once: by a lane, or into a panel.
func (s *Schedule) Consecutive(k *kernel.Kernel, loop int) int64 {
	switch {
	case s.Blocked():
		if f := k.Product().Factors; loop == f[kernel.Rows].Fastest() || loop == f[kernel.Columns].Fastest() {
			return k.Loops[loop].Size.C
		}
	case s.TakesTurns(k, loop):
		return s.Run
	case loop == s.Share:
		return s.Tile[loop] / s.Lanes
	}
	return s.Tile[loop]
}

// unpacked returns s without packing, which takes time and memory when compiling, unless that would cost much.
func (m *model) unpacked(s *Schedule) *Schedule {
	const worthwhile = 1.02
	c := s.clone()
	if c.Pack = false; s.Pack && m.cost(c) > worthwhile*m.cost(s) {
		return s
	}
	return c
}
