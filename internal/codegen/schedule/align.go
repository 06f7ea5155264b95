package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
)

// AlignPeriod is the alignment, in elements, that Align gives to stores.
const AlignPeriod = 2 * VectorWidth

// Lead returns the output whose rows Align serves: the first that is stored, and that runs along the lanes. It may be nil.
func (s *Schedule) Lead(k *kernel.Kernel) *kernel.Access {
	for _, a := range k.Accesses() {
		if a.Write && len(s.Across) == 1 && a.Strides[s.Across[0]].Is(1) && !k.Temporary(a.Root) {
			return a
		}
	}
	return nil
}

// Slack returns how far past its size a loop must reach, since Align may move it back.
func (s *Schedule) Slack(loop int) int64 {
	if s.Align && loop == s.Across[0] {
		return AlignPeriod - 1
	}
	return 0
}

func (s *Schedule) checkAlign(k *kernel.Kernel) error {
	if len(s.Across) != 1 || s.Lead(k) == nil || k.IsChain() || s.Share >= 0 || len(k.Inner()) > 0 && !slices.Equal(k.Inner(), s.Across) {
		return errors.New("there are no rows to align")
	}
	run := s.Tile[s.Across[0]]
	if s.Rows(k) {
		run = s.Run
	}
	if run%AlignPeriod != 0 || slices.ContainsFunc(k.Outer(), func(loop int) bool { return loop != s.Across[0] && s.Tile[loop] > 1 }) {
		return errors.New("an aligned tile is whole vectors of one row")
	}
	// A point before the row could otherwise pass what it writes to a point that reads another part of the buffer.
	accesses := k.Accesses()
	for _, a := range accesses {
		if a.Write && slices.ContainsFunc(accesses, func(b *kernel.Access) bool { return b.Root == a.Root && !b.Offset.Equal(a.Offset) }) {
			return errors.New("an aligned tile would reach from one part of a buffer into another")
		}
	}
	return nil
}

// rowsOffset returns the greatest divisor of the period that is known to divide the distance between the rows of a and of b.
func rowsOffset(a, b *kernel.Access, along int) int64 {
	divisor := int64(AlignPeriod)
	for loop, stride := range a.Strides {
		for loop != along && !stride.Sub(b.Strides[loop]).MultipleOf(divisor) || !a.Offset.Sub(b.Offset).MultipleOf(divisor) {
			divisor /= 2
		}
	}
	return divisor
}

// alignedFamily returns s with its rows aligned, or nil if they cannot be, need not be, or are already.
func (m *model) alignedFamily(s *Schedule) *Schedule {
	lead := s.Lead(m.k)
	if lead == nil || !Vectorizable(lead.Root.Type().Elem()) || !m.target.CPU || !m.target.PackedStores && m.prices.VectorStore > 3*m.prices.Store {
		return nil
	}
	origin := &kernel.Access{Strides: slices.Clone(lead.Strides)}
	clear(origin.Strides)
	if rowsOffset(lead, origin, s.Across[0]) == AlignPeriod {
		return nil
	}
	s = s.clone()
	s.Align, s.Run, s.Tile[s.Across[0]] = true, AlignPeriod, AlignPeriod
	return s
}
