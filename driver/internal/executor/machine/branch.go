package machine

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

func (m *machine) activate(lanes []int32) {
	m.active, m.lo, m.hi = lanes, int(lanes[0]), int(lanes[len(lanes)-1])+1
}

// branch sends the running lanes on from b, and starts those at the first block that any wait at.
// It returns nil when all are finished.
func (m *machine) branch(b *block) *block {
	to, from := b.Next[0], b.Index+1
	if b.Cond != 0 {
		if b.uniform {
			to = b.Next[1-b.cond[0]&1]
		} else {
			to, from = m.part(b)
		}
	}
	if to != nil {
		next := &m.blocks[to.Index]
		if to.Index <= from && len(next.waiting) == 0 {
			return next
		}
		m.wait(next, m.active)
		from = min(from, to.Index)
	}
	for i := from; i < len(m.blocks); i++ {
		if next := &m.blocks[i]; len(next.waiting) > 0 {
			spare := m.active[:0]
			m.activate(next.waiting)
			next.waiting = spare
			return next
		}
	}
	return nil
}

// part divides the lanes by b's condition. It returns where those that stay active go, which is nil
// if none do, and the first block at which lanes may be waiting.
func (m *machine) part(b *block) (to *code.Block, from int) {
	var count uint64
	for _, l := range m.active {
		count += b.cond[l]
	}
	switch count {
	case 0:
		return b.Next[1], b.Index + 1
	case uint64(len(m.active)):
		return b.Next[0], b.Index + 1
	}
	taken, others := m.taken[:0], m.active[:0]
	for _, l := range m.active {
		if b.cond[l] != 0 {
			taken = append(taken, l)
		} else {
			others = append(others, l)
		}
	}
	m.taken = taken
	m.wait(&m.blocks[b.Next[0].Index], taken)
	m.wait(&m.blocks[b.Next[1].Index], others)
	return nil, min(b.Index+1, b.Next[0].Index, b.Next[1].Index)
}

// wait adds lanes to those that wait at b, keeping them in order.
func (m *machine) wait(b *block, lanes []int32) {
	waiting := b.waiting
	if len(waiting) == 0 || waiting[len(waiting)-1] < lanes[0] {
		b.waiting = append(waiting, lanes...)
		return
	}
	merged := slices.Grow(m.merged[:0], len(m.all))
	for len(waiting) > 0 && len(lanes) > 0 {
		if waiting[0] < lanes[0] {
			merged, waiting = append(merged, waiting[0]), waiting[1:]
		} else {
			merged, lanes = append(merged, lanes[0]), lanes[1:]
		}
	}
	b.waiting, m.merged = append(append(merged, waiting...), lanes...), b.waiting
}
