package schedule

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/linalg"
)

// sharedMatrix reports whether an operand of a product is a named parameter. Functions that read one in different ways, such as for
// one token and for many, must agree on its layout for the device to hold it once. So the layout follows from the target alone, and
// the schedule suits it: panels of one vector where the lanes are abreast, a [SharedBlock] on other processors, and on a GPU as it comes.
func sharedMatrix(k *kernel.Kernel, a *kernel.Access) bool {
	return k.Kind() == linalg.KindContraction && !k.IsChain() && weights.IsParameter(a.Root)
}

// sharedRows is how many rows of a shared matrix a lane takes, unless the lanes are abreast.
const sharedRows = 8

// SharedBlock returns how many neighbouring points of a loop lie together in a shared matrix: a lane's rows, and enough of each to fill a vector.
func (s *Schedule) SharedBlock(k *kernel.Kernel, a *kernel.Access, loop int) int64 {
	inner := slices.DeleteFunc(slices.Clone(k.Inner()), func(loop int) bool { return !a.Uses(loop) })
	switch loop {
	case s.Across[0]:
		return sharedRows
	case inner[len(inner)-1]:
		return linear.GCD(k.Loops[loop].Size.C, max(LoadWidth(a.Root.Type().Elem())/sharedRows, 1))
	}
	return 1
}

// spreads reports whether the lanes are spread over the rows of an operand, and nothing else.
func (s *Schedule) spreads(k *kernel.Kernel, o *pattern) bool {
	return len(s.Across) == 1 && !s.Rows(k) && o.Uses(s.Across[0]) && (s.Share < 0 || !o.Uses(s.Share))
}

// suitsBlocks reports whether the tile takes whole vectors of a shared matrix, and reaches past none of its blocks.
func (s *Schedule) suitsBlocks(k *kernel.Kernel, o *pattern) bool {
	if !s.spreads(k, o) || s.Run != 1 || s.Tile[s.Across[0]] != sharedRows {
		return false
	}
	elements := int64(1)
	for loop, l := range k.Loops {
		if !o.Uses(loop) {
			continue
		}
		block := s.SharedBlock(k, o.Access, loop)
		if elements *= block; loop != s.Across[0] && (s.Tile[loop]%block != 0 || l.Size.C%s.Tile[loop] != 0) {
			return false
		}
	}
	return elements%o.width == 0
}

// suitsPanels reports whether the tile can read an operand that is packed in panels of one vector. It must not reach past the last.
// Several streams of memory are slower than one, which only pays if several rows use what they bring.
func (s *Schedule) suitsPanels(k *kernel.Kernel, o *pattern) bool {
	size, reused := k.Loops[s.Across[0]].Size.C, slices.ContainsFunc(k.Outer(), func(loop int) bool { return !o.Uses(loop) })
	return s.Tile[s.Across[0]] == 1 || reused && s.padded(size) == ceilDiv(size, s.Lanes)*s.Lanes
}

// suitShared gives a starting point of the search the least tile that suits the blocks of shared matrices.
func (m *model) suitShared(s *Schedule) {
	for i := range m.patterns {
		if o := &m.patterns[i]; o.shared && !m.target.Abreast && m.fills(o) && s.spreads(m.k, o) {
			for loop := range s.Tile {
				s.Tile[loop] = max(s.Tile[loop], s.SharedBlock(m.k, o.Access, loop))
			}
		}
	}
}

// fills reports whether a shared matrix has rows for all the lanes.
func (m *model) fills(o *pattern) bool {
	rows := float64(m.target.SubgroupSize)
	if !m.target.Abreast {
		rows *= sharedRows
	}
	return slices.ContainsFunc(m.outer, func(loop int) bool { return o.Uses(loop) && m.size[loop] >= rows })
}

// strays reports whether the latest schedule would have the device hold a shared matrix in another layout too.
func (m *model) strays() bool {
	for i := range m.patterns {
		if o := &m.patterns[i]; o.shared && !m.latest.transfers[i].Fixed && m.fills(o) {
			return true
		}
	}
	return false
}
