package machine

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// A strict launch runs its invocations in orders that Vulkan allows and that other devices seldom take.

// spoil fills memory that was never written with what reads as NaN.
func spoil(data []byte) {
	for i := range data {
		data[i] = 0xff
	}
}

// Spoil fills a new buffer with junk.
func (b *Buffer) Spoil() {
	b.Prepare(true)
	spoil(b.data)
}

// reorder permutes the numbers of workgroups: the last comes first, and neighbours lie far apart.
func (l *Launch) reorder(number uint64) uint64 {
	if !l.Strict {
		return number
	}
	const prime = 1<<61 - 1 // so no count has a factor in common with it
	high, low := bits.Mul64(number, prime)
	return l.Count() - 1 - bits.Rem64(high, low, l.Count())
}

// runApart runs the active lanes a subgroup at a time, from one barrier to the next. The order turns round at each.
func (m *machine) runApart() {
	for i := range m.regions {
		if r := &m.regions[i]; r.Space >= code.Shared && !r.Zeroed {
			spoil(r.data)
		}
	}
	// These parties need no registers of their own, since an instruction stays within the lanes of one.
	var round []*party
	for _, lanes := range m.clusters(m.program.SubgroupSize) {
		round = append(round, &party{active: slices.Clone(lanes), waiting: make([][]int32, len(m.blocks))})
	}
	for len(round) > 0 {
		slices.Reverse(round)
		for i, p := range round {
			switch m.runToBarrier(p); {
			case p.active == nil:
				round[i] = nil
			case !p.atBarrier:
				m.resumeInTurns(round)
				return
			}
		}
		round = slices.DeleteFunc(round, func(p *party) bool { return p == nil })
	}
}

// runToBarrier runs p until it is finished, is at a barrier, or seems to wait for other lanes.
func (m *machine) runToBarrier(p *party) {
	m.enter(p)
	stop := func(b *block, step int, atBarrier bool) {
		p.block, p.step, p.active, p.atBarrier = b.Index, step, m.active, atBarrier
		for i := range m.blocks {
			p.waiting[i], m.blocks[i].waiting = m.blocks[i].waiting, nil
		}
	}
	from, polls := p.step, 0
	if p.atBarrier {
		from++
	}
	for b := &m.blocks[p.block]; b != nil; b, from = m.branch(b), 0 {
		if m.poll(); b.Polls && from == 0 {
			if polls++; polls > patience {
				stop(b, 0, false)
				return
			}
		}
		for i := from; i < len(b.steps); i++ {
			if s := &b.steps[i]; s.Kind == code.Barrier && s.Scope == spec.ScopeWorkgroup {
				m.runSteps(b, from, i)
				stop(b, i, true)
				return
			}
		}
		m.runSteps(b, from, len(b.steps))
	}
	p.active = nil
}

// resumeInTurns finishes a round in the way that lets any lane wait for any other.
func (m *machine) resumeInTurns(round []*party) {
	var queue []*party
	released := false // those after the one that waits have yet to leave the last barrier
	for _, p := range round {
		if p == nil {
			continue
		}
		if released && p.atBarrier {
			p.step, p.atBarrier = p.step+1, false
		}
		released = released || !p.atBarrier
		m.enter(p)
		own := m.leave(&m.blocks[p.block], p.step)
		own.atBarrier = p.atBarrier
		queue = append(queue, own)
	}
	m.runParties(queue)
}

// spoilIdle follows a shuffle, and leaves junk in the lanes that have named one which is not running.
func (m *machine) spoilIdle(s *step) {
	for first, lanes := range m.clusters(m.program.SubgroupSize) {
		for _, l := range lanes {
			if _, runs := slices.BinarySearch(lanes, first+int32(s.B[l])); !runs {
				s.D[l] = 1<<m.program.Regs[s.Dst].Width - 1
			}
		}
	}
}
