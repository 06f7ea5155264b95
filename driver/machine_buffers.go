package driver

import (
	"encoding/binary"
	"fmt"
	"slices"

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
		defined, err = m.call.pool.get(m.in(s, 0), m.queue.flush)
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
		between, err := m.call.pool.get(size, m.queue.flush)
		if err != nil {
			return err
		}
		between.hold(1)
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
	return m.queue.zero(to)
}

func (m *machine) read(s *program.Step) error {
	from, err := m.buffers[s.Bufs[0]].slice(m.in(s, 0), int64(s.Bits/8))
	if err != nil {
		return err
	}
	data, err := m.queue.read(from)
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
	return m.queue.write(to, binary.LittleEndian.AppendUint64(nil, m.scalars[s.In[1]])[:to.size])
}

func (m *machine) launch(s *program.Step) error {
	k := &m.program.Kernels[s.Index]
	grid := [3]int64{m.in(s, 0), m.in(s, 1), m.in(s, 2)}
	if slices.Contains(grid[:], 0) {
		return nil
	}
	if err := checkGrid(m.call.exe.device.target, grid); err != nil {
		return kernelError(k, err)
	}
	params, err := m.params(k, s.In[3:])
	if err != nil {
		return kernelError(k, err)
	}
	accesses, err := m.bindings(k, s.Bufs)
	if err != nil {
		return kernelError(k, err)
	}
	command := Command{Kind: Launch, Groups: [3]uint32{uint32(grid[0]), uint32(grid[1]), uint32(grid[2])}}
	for _, b := range s.Bufs {
		command.Unpadded = append(command.Unpadded, m.buffers[b].size)
	}
	if k.ParamBinding == nil {
		command.PushConstants = params
	} else {
		block, err := m.paramBlock(params)
		if err != nil {
			return err
		}
		accesses = append(accesses, access{block, false})
	}
	m.queue.add(command, s.Index, accesses...)
	return nil
}

func (m *machine) params(k *program.Kernel, registers []program.Reg) ([]uint32, error) {
	words := make([]uint32, 0, k.ParamWords())
	for i, kind := range k.Params {
		v := int64(m.scalars[registers[i]])
		if kind == program.ParamIndex && v != int64(int32(v)) {
			return nil, fmt.Errorf("the index value %d does not fit the 32 bits that kernels compute indices in", v)
		}
		words = append(words, uint32(v))
		if kind == program.ParamPair {
			words = append(words, uint32(v>>32))
		}
	}
	return words, nil
}

func (m *machine) bindings(k *program.Kernel, registers []program.Buf) ([]access, error) {
	accesses := make([]access, len(k.Bindings), len(k.Bindings)+1)
	for i, b := range k.Bindings {
		bound, err := m.buffers[registers[i]].whole()
		if err == nil {
			bound, err = bindable(m.call.exe.device.target, b.Kind, bound)
		}
		if err != nil {
			return nil, fmt.Errorf("binding %d: %w", b.Binding, err)
		}
		accesses[i] = access{bound, b.Write}
	}
	return accesses, nil
}

// paramBlock returns a range to bind that holds the parameters.
func (m *machine) paramBlock(params []uint32) (span, error) {
	data := make([]byte, padded(int64(4*len(params))))
	for i, word := range params {
		binary.LittleEndian.PutUint32(data[4*i:], word)
	}
	return m.queue.immediate(data, bindingAlignment(m.call.exe.device.target))
}
