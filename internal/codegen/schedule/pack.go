package schedule

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/weights"
)

// maxGrowth bounds what the partial tiles at its edges may add to a packed operand.
const maxGrowth = 1.03

// packable reports whether an operand is a matrix or a filter that is known when compiling.
func packable(k *kernel.Kernel, a *kernel.Access) bool {
	for loop, l := range k.Loops {
		if a.Uses(loop) && (!l.Size.IsConst() || !a.Strides[loop].IsConst()) {
			return false
		}
	}
	others := slices.ContainsFunc(k.Accesses(), func(b *kernel.Access) bool { return b != a && b.Root == a.Root })
	return a.Whole && a.InBounds && a.Offset.IsConst() && Vectorizable(a.Root.Type().Elem()) && !others &&
		slices.ContainsFunc(k.Inner(), a.Uses) && slices.ContainsFunc(k.Outer(), a.Uses) && weights.IsConstant(a.Root)
}

// Packs reports whether the kernel reads an operand from a copy that keeps each tile's elements together.
func (s *Schedule) Packs(k *kernel.Kernel, a *kernel.Access) bool {
	return packable(k, a) && s.packsWhole(k, a)
}

// packsWhole reports whether packing would make the tiles of an operand whole vectors, at little cost in memory.
func (s *Schedule) packsWhole(k *kernel.Kernel, a *kernel.Access) bool {
	if !s.Pack || s.Rows(k) || s.Align {
		return false
	}
	elements, growth := int64(1), 1.0
	for loop, l := range k.Loops {
		if n := max(s.Consecutive(k, loop), 1); a.Uses(loop) {
			elements *= n
			growth *= float64(ceilDiv(l.Size.C, n)*n) / float64(l.Size.C)
		}
	}
	return elements%VectorWidth == 0 && growth <= maxGrowth
}

// Consecutive returns how many neighbouring points of a loop a lane loads for at once.
func (s *Schedule) Consecutive(k *kernel.Kernel, loop int) int64 {
	switch {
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
