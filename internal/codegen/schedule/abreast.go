package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/linalg"
	"github.com/spvgen/spvgen/target"
)

// MaxCopy bounds the elements of an operand that is packed when the program runs.
const MaxCopy = 1 << 26

func (s *Schedule) checkAbreast(k *kernel.Kernel) error {
	switch {
	case s.Repack && (!s.Abreast || s.Parts > 1):
		return errors.New("only lanes abreast, in one part, can repack")
	case s.Abreast && (s.Run != 1 || s.Align || s.Texel || s.Share >= 0 && !s.Rows(k)):
		return errors.New("lanes abreast load single elements, each for itself")
	}
	return nil
}

// repackable reports whether a copy of an operand could stand in for it, with an element for each point of the loops that it moves with.
func repackable(k *kernel.Kernel, a *kernel.Access, t *target.Target) bool {
	used := slices.DeleteFunc(slices.Concat(k.Outer(), k.Inner()), func(loop int) bool { return !a.Uses(loop) })
	reused := slices.ContainsFunc(k.Outer(), func(loop int) bool { return !a.Uses(loop) })
	return a.Whole && a.InBounds && !a.Strays && !k.Writes(a.Root) && !k.IsChain() && reused && LoadWidth(a.Root.Type().Elem()) > 1 &&
		slices.ContainsFunc(k.Inner(), a.Uses) && k.Points(used, 1) <= MaxCopy && 4*MaxCopy <= t.MaxBindingBytes/2
}

// padded returns the size of the loop that the lanes are abreast on, in a packed operand.
func (s *Schedule) padded(size int64) int64 {
	width := s.Tile[s.Across[0]] * s.Lanes
	return ceilDiv(size, width) * width
}

// packsAbreast reports whether an operand is read from a copy in which the lanes' elements are neighbours, and whether that is made when the program runs.
func (s *Schedule) packsAbreast(k *kernel.Kernel, o *pattern) (packed, late bool) {
	if len(s.Across) != 1 || s.Rows(k) || !o.Uses(s.Across[0]) {
		return false, false
	}
	growth, elements := 1.0, 1.0
	for loop, l := range k.Loops {
		if o.Uses(loop) && l.Size.IsConst() {
			if elements *= float64(l.Size.C); loop == s.Across[0] {
				growth = float64(s.padded(l.Size.C)) / float64(l.Size.C)
			}
		}
	}
	small := elements*growth <= MaxCopy/16
	if s.Pack && o.packable && (growth <= maxGrowth || small) && (!o.shared || s.suitsPanels(k, o)) {
		return true, false
	}
	late = s.Repack && o.repackable && (growth <= 2 || small)
	return late, late
}

// OwnRows reports whether each lane's tile has neighbouring elements of an access, in a row of its own.
func (s *Schedule) OwnRows(a *kernel.Access) (own bool) {
	for loop, stride := range a.Strides {
		if stride.Is(1) && slices.Contains(s.Across, loop) {
			return false
		}
		own = own || stride.Is(1) && s.Tile[loop] > 1
	}
	return own
}

// Sides parts the outer loops of a reduction into those that the lanes' own operand moves with, and the others. The values of
// the side with the smaller tile are kept in registers, while those of the other pass.
func (s *Schedule) Sides(k *kernel.Kernel, stage *kernel.Stage) (passing, kept []int) {
	accesses := stage.Accesses()
	own := slices.IndexFunc(accesses, func(a *kernel.Access) bool { return !a.Write && a.Uses(s.Across[0]) })
	for _, loop := range k.Outer() {
		if own >= 0 && accesses[own].Uses(loop) {
			kept = append(kept, loop)
		} else {
			passing = append(passing, loop)
		}
	}
	if s.points(k, stage, kept) > s.points(k, stage, passing) {
		return kept, passing
	}
	return passing, kept
}

// abreast adapts a starting point of the search.
func (m *model) abreast(s *Schedule) (starts []*Schedule) {
	s.Abreast, s.Interleave = true, false
	if starts = append(starts, s); len(s.Across) == 1 && slices.ContainsFunc(m.patterns, func(o pattern) bool {
		return o.repackable && !o.packable && o.Uses(s.Across[0]) && !s.Rows(m.k)
	}) {
		s = s.clone()
		s.Repack, starts = true, append(starts, s)
	}
	return starts
}

// fullest returns the best of the tiles of a product that about fill the registers. The search would not find its way from one to another.
func (m *model) fullest(start *Schedule) *Schedule {
	if len(start.Across) != 1 || start.Rows(m.k) || m.k.Kind() < linalg.KindContraction || m.k.IsChain() {
		return start
	}
	best, least, along := start, m.cost(start), start.Across[0]
	widths := []int64{1, 2, 3, 4}
	if whole := ceilDiv(int64(m.size[along]), start.Lanes); whole > 4 && m.k.Points(m.inner, nearby) > nearby {
		widths = append(widths, whole) // a short row wastes no lanes
	}
	for _, loop := range m.tiled {
		for _, n := range m.tileSizes[loop] {
			for _, vectors := range widths {
				if sums := int(n * vectors); loop == along || sums > m.prices.Sums || 3*sums < m.prices.Sums {
					continue
				}
				s := start.clone()
				s.Tile[loop], s.Tile[along], s.Serial, s.Steps = n, vectors, loop, 16
				last := len(m.inner) - 1
				m.unroll(s, last, min(int64(m.size[m.inner[last]]), 4))
				if cost := m.cost(s); cost < least && s.Check(m.k, m.target) == nil {
					best, least = s, cost
				}
			}
		}
	}
	return best
}
