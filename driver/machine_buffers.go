package driver

import (
	"encoding/binary"

	"github.com/spvgen/spvgen/program"
)

func (m *machine) setBuffer(b program.Buf, s span) {
	s.hold(1)
	m.buffers[b].hold(-1)
	m.buffers[b] = s
}

func (m *machine) defineBuffer(s *program.Step) (err error) {
	var defined span
	switch s.Op {
	case program.OpAlloc:
		m.setBuffer(s.OutBufs[0], span{}) // in a loop, the last trip's buffer can serve again
		defined, err = m.alloc(s)
	case program.OpSlice:
		defined, err = m.buffers[s.Bufs[0]].slice(m.in(s, 0), m.in(s, 1))
	case program.OpGlobal:
		defined, err = m.call.exe.global(s.Index)
	default:
		defined, err = m.queue.statusWord()
	}
	m.setBuffer(s.OutBufs[0], defined)
	return err
}

// temporary returns a buffer that stays out of the pool until hold(-1).
func (m *machine) temporary(size int64) (span, error) {
	s, err := m.call.pool.get(size, m.flush)
	s.hold(1)
	return s, err
}

func (m *machine) copy(s *program.Step) error {
	size := m.in(s, 2)
	if size == 0 {
		return nil
	}
	to, err := m.buffers[s.Bufs[0]].slice(m.in(s, 0), size)
	if err != nil {
		return err
	}
	from, err := m.buffers[s.Bufs[1]].slice(m.in(s, 1), size)
	if err != nil || to == from {
		return err
	}
	if to.overlaps(from) {
		between, err := m.temporary(size)
		if err != nil {
			return err
		}
		defer between.hold(-1)
		m.queue.copy(between, from)
		from = between
	}
	m.queue.copy(to, from)
	return nil
}

func (m *machine) zero(s *program.Step) error {
	to, err := m.buffers[s.Bufs[0]].slice(m.in(s, 0), m.in(s, 1))
	if err != nil {
		return err
	}
	return m.queue.zero(m.ctx, to)
}

func (m *machine) read(s *program.Step) error {
	from, err := m.buffers[s.Bufs[0]].slice(m.in(s, 0), int64(s.Bits/8))
	if err != nil {
		return err
	}
	data, err := m.queue.read(m.ctx, from)
	var word [8]byte
	copy(word[:], data)
	m.scalars[s.Out[0]] = binary.LittleEndian.Uint64(word[:])
	return err
}

func (m *machine) write(s *program.Step) error {
	to, err := m.buffers[s.Bufs[0]].slice(m.in(s, 0), int64(s.Bits/8))
	if err != nil {
		return err
	}
	return m.store(to, m.scalars[s.In[1]])
}
