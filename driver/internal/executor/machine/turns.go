package machine

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// patience is how often lanes may poll memory before those that wait further on get a turn.
const patience = 1024

// together multiplies that where no lane is held up, since such polling is mostly a long loop.
const together = 4

// party is some lanes of a batch, with registers of their own. Lanes that run in step would spin for ever
// on a lock or a flag that a waiting lane is to release, so a batch that seems stuck is split into parties
// that take turns. Those of one workgroup join again at its next barrier.
type party struct {
	// The active lanes are at a step of a block, and the others at the starts of later blocks.
	block, step int
	active      []int32
	waiting     [][]int32
	atBarrier   bool

	slots  [][]uint64
	taints []taints
}

func (p *party) lanes() []int32 { return append(slices.Concat(p.waiting...), p.active...) }

// isStuck is called for each block that polls.
func (m *machine) isStuck(lanes int) bool {
	if m.polls++; len(m.active) == lanes {
		m.polls = 0
	}
	m.allPolls++
	return m.polls > patience || m.allPolls > together*patience
}

// takeTurns runs the rest of a batch, from the start of b.
func (m *machine) takeTurns(b *block) { m.runParties(m.split(m.leave(b, 0))) }

func (m *machine) runParties(queue []*party) {
	var w watch
	for len(queue) > 0 {
		p := queue[0]
		queue = queue[1:]
		n := int32(m.program.Invocations())
		isMate := func(q *party) bool { return q.active[0]/n == p.active[0]/n }
		if p.atBarrier && slices.ContainsFunc(queue, func(q *party) bool { return isMate(q) && !q.atBarrier }) {
			queue = append(queue, p)
			continue
		}
		queue = slices.DeleteFunc(queue, func(q *party) bool { return p.atBarrier && isMate(q) && p.join(q) })
		if queue = append(queue, m.turn(p, slices.ContainsFunc(queue, isMate))...); len(queue) > 0 {
			w.endTurn(m, queue)
		}
	}
}

// turn runs p for a while, and returns what is left of it. If it has mates, it stops at a barrier.
func (m *machine) turn(p *party, hasMates bool) []*party {
	m.enter(p)
	from, passes, polls := p.step, p.atBarrier, 0
	for b := &m.blocks[p.block]; b != nil; b, from, passes = m.branch(b), 0, false {
		m.poll()
		if b.Polls && from == 0 && !passes {
			if polls++; polls > patience {
				return m.split(m.leave(b, 0))
			}
		}
		for i := from; hasMates && i < len(b.steps); i++ {
			if s := &b.steps[i]; s.Kind == code.Barrier && s.Scope == spec.ScopeWorkgroup && (i > from || !passes) {
				m.runSteps(b, from, i)
				p = m.leave(b, i)
				p.atBarrier = true
				return []*party{p}
			}
		}
		m.runSteps(b, from, len(b.steps))
	}
	return nil
}

// leave takes all lanes out of the machine.
func (m *machine) leave(b *block, step int) *party {
	p := &party{block: b.Index, step: step, active: slices.Clone(m.active), waiting: make([][]int32, len(m.blocks))}
	for i := range m.blocks {
		p.waiting[i], m.blocks[i].waiting = m.blocks[i].waiting, nil
	}
	for i, slot := range m.slots {
		p.slots = append(p.slots, slices.Clone(slot))
		if m.shadow != nil {
			t := m.shadow.slots[i]
			p.taints = append(p.taints, taints{slices.Clone(t.bits), slices.Clone(t.origins), t.dirty})
		}
	}
	return p
}

func (m *machine) enter(p *party) {
	m.activate(p.active)
	for i := range m.blocks {
		m.blocks[i].waiting = p.waiting[i]
	}
	for i, slot := range p.slots {
		copy(m.slots[i], slot)
	}
	if m.shadow != nil {
		copy(m.shadow.slots, p.taints)
	}
}

// split parts the waiting lanes of p from the active ones. Workgroups are parted first, so that a barrier never
// joins lanes that are in different trips of a loop. Subgroups that work together stay whole.
func (m *machine) split(p *party) []*party {
	lanes, n := p.lanes(), int32(m.program.Invocations())
	first, last := slices.Min(lanes)/n, slices.Max(lanes)/n
	stays := func(l int32) bool { return l/n <= (first+last)/2 }
	if first == last {
		unit := int32(1)
		if m.usesSubgroups() {
			unit = int32(m.program.SubgroupSize)
		}
		stays = func(l int32) bool {
			return slices.ContainsFunc(p.active, func(a int32) bool { return a%n/unit == l%n/unit })
		}
	}
	goes := func(l int32) bool { return !stays(l) }
	if len(lanes) == len(p.active) || !slices.ContainsFunc(lanes, goes) {
		return []*party{p}
	}
	return []*party{p.without(stays), p.without(goes)}
}

func (m *machine) usesSubgroups() bool {
	return slices.ContainsFunc(m.program.Blocks, func(b *code.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in code.Inst) bool {
			return in.Kind == code.Shuffle || in.Kind == code.Scan || in.Kind == code.Dot || in.Kind == code.Barrier && in.Scope == spec.ScopeSubgroup
		})
	})
}

// without returns a copy of p that lacks some of its lanes.
func (p *party) without(drop func(lane int32) bool) *party {
	q := &party{block: p.block, active: slices.DeleteFunc(slices.Clone(p.active), drop)}
	for i, lanes := range p.waiting {
		if lanes = slices.DeleteFunc(slices.Clone(lanes), drop); len(q.active) == 0 {
			q.block, q.active, lanes = i, lanes, nil
		}
		q.waiting = append(q.waiting, lanes)
	}
	for _, slot := range p.slots {
		q.slots = append(q.slots, slices.Clone(slot))
	}
	for _, t := range p.taints {
		q.taints = append(q.taints, taints{slices.Clone(t.bits), slices.Clone(t.origins), t.dirty})
	}
	return q
}

// join takes the lanes of q if they are at the same step, and reports whether they are.
func (p *party) join(q *party) bool {
	if q.block != p.block || q.step != p.step {
		return false
	}
	for _, l := range q.lanes() {
		for i, slot := range q.slots {
			p.slots[i][l] = slot[l]
		}
		for i, t := range q.taints {
			p.taints[i].set(l, t.bits[l], t.origins[l])
		}
	}
	merged := func(a, b []int32) []int32 { return slices.Sorted(slices.Values(slices.Concat(a, b))) }
	p.active = merged(p.active, q.active)
	for i := range p.waiting {
		p.waiting[i] = merged(p.waiting[i], q.waiting[i])
	}
	return true
}
