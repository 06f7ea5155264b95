package machine

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// chosen is a step whose region differs from lane to lane, as it is for one region.
type chosen struct {
	inst   *code.Inst
	region *code.Region
}

// eachChoice calls run for each region that running lanes choose, with only those lanes, and the step as it is for that region.
func (m *machine) eachChoice(s *step, run func(*step)) {
	all := m.active
	defer m.activate(all)
	m.unserved = append(m.unserved[:0], all...)
	for len(m.unserved) > 0 {
		first := s.A[m.unserved[0]]
		m.served = m.served[:0]
		m.unserved = slices.DeleteFunc(m.unserved, func(l int32) bool {
			if s.A[l]>>32 != first>>32 {
				return false
			}
			m.served, m.offsets[l] = append(m.served, l), uint64(uint32(s.A[l]))
			return true
		})
		m.activate(m.served)
		run(m.stepFor(s, s.Choice.At(first)))
	}
}

func (m *machine) stepFor(s *step, region *code.Region) *step {
	if region == nil {
		region = s.Region
	}
	key := chosen{s.Inst, region}
	if m.chosen[key] == nil {
		in, access := *s.Inst, *s.Access
		in.Access, access.Region, access.Choice = &access, region, nil
		one := m.newStep(&in)
		one.A, m.chosen[key] = m.offsets, &one
	}
	return m.chosen[key]
}
