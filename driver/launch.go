package driver

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
)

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
	accesses, standIns, err := m.bindings(k, s.Bufs)
	if err != nil {
		return kernelError(k, err)
	}
	l := dispatch{grid: grid, params: params}
	for _, b := range s.Bufs {
		l.unpadded = append(l.unpadded, m.buffers[b].size)
	}
	if err := m.fillAddresses(k, accesses, l.unpadded); err != nil {
		return kernelError(k, err)
	}
	if l.kernel, l.accesses, l.unpadded, err = m.call.exe.splitLarge(s.Index, accesses, l.unpadded); err != nil {
		return kernelError(k, hal.Mark(errors.ErrUnsupported, err))
	}
	if m.call.exe.device.pace.PerSecond != 0 {
		err = m.enqueuePaced(s.Index, l)
	} else {
		err = m.enqueue(l, nil)
	}
	if err == nil {
		m.restore(standIns)
	}
	return err
}

// dispatch is a launch that has been checked.
type dispatch struct {
	kernel   int
	grid     [3]int64
	params   []uint32
	accesses []access
	unpadded []int64
}

// enqueue queues a launch. slice, unless it is nil, is the content of its kernel's last binding.
func (m *machine) enqueue(l dispatch, slice []byte) error {
	command := hal.Command{Kind: hal.Launch, Groups: [3]uint32{uint32(l.grid[0]), uint32(l.grid[1]), uint32(l.grid[2])}, Unpadded: l.unpadded}
	var blocks [][]byte
	if slice != nil {
		blocks, command.Unpadded = append(blocks, slice), append(slices.Clip(l.unpadded), int64(len(slice)))
	}
	if m.call.exe.kernels[l.kernel].ParamBinding == nil {
		command.PushConstants = l.params
	} else {
		blocks = append(blocks, spvbin.Bytes(l.params))
	}
	further, err := m.bindImmediates(blocks)
	if err == nil {
		m.queue.add(command, l.kernel, append(slices.Clip(l.accesses), further...)...)
	}
	return err
}

func (m *machine) params(k *program.Kernel, registers []program.Reg) ([]uint32, error) {
	words := make([]uint32, 0, k.ParamWords())
	for i, kind := range k.Params {
		v := int64(m.scalars[registers[i]])
		if kind == program.ParamIndex && v != int64(int32(v)) {
			return nil, unsupported("the index value %d does not fit the 32 bits that kernels compute indices in", v)
		}
		words = append(words, uint32(v))
		if kind == program.ParamPair {
			words = append(words, uint32(v>>32))
		}
	}
	return words, nil
}

func (m *machine) bindings(k *program.Kernel, registers []program.Buf) ([]access, []standIn, error) {
	accesses := make([]access, len(k.Bindings))
	for i, b := range k.Bindings {
		whole, err := m.buffers[registers[i]].whole()
		if err != nil {
			return nil, nil, fmt.Errorf("binding %d: %w", b.Binding, err)
		}
		accesses[i] = access{whole, b.Write}
	}
	standIns, err := m.substitute(k, accesses)
	if err != nil {
		return nil, nil, err
	}
	for i, b := range k.Bindings {
		if accesses[i].span, err = bindable(m.call.exe.device.target, &b, accesses[i].span); err != nil {
			return nil, nil, fmt.Errorf("binding %d: %w", b.Binding, err)
		}
	}
	return accesses, standIns, nil
}

func addressTable(k *program.Kernel) int {
	return slices.IndexFunc(k.Bindings, func(b program.Binding) bool { return b.Kind == program.AddressTable })
}

// fillAddresses queues the writing of a kernel's table of addresses, if it has one.
func (m *machine) fillAddresses(k *program.Kernel, accesses []access, sizes []int64) error {
	table := addressTable(k)
	if table < 0 {
		return nil
	}
	backend, ok := m.call.exe.device.backend.(hal.Addresser)
	if !ok {
		return unsupported("%s has no buffer device addresses", m.call.exe.device.target.Name)
	}
	var entries []byte
	for i, a := range accesses {
		address, err := backend.Address(i, a.toRange())
		if err != nil {
			return err
		}
		size := sizes[i]
		if k.Bindings[i].Image != nil {
			size = 0
		}
		entries = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(entries, address), uint64(size))
	}
	to, err := accesses[table].slice(0, int64(len(entries)))
	if err != nil {
		return err
	}
	return m.queue.write(m.ctx, to, entries)
}

// bindImmediates returns a range to bind for each block of data. They are placed at once, since making room drops earlier ones.
func (m *machine) bindImmediates(blocks [][]byte) ([]access, error) {
	if len(blocks) == 0 {
		return nil, nil
	}
	var data []byte
	alignment, accesses := bindingAlignment(m.call.exe.device.target), make([]access, len(blocks))
	for i, block := range blocks {
		a := &accesses[i]
		a.offset, a.size = roundUp(int64(len(data)), alignment), padded(int64(len(block)))
		data = append(data, make([]byte, a.offset+a.size-int64(len(data)))...)
		copy(data[a.offset:], block)
	}
	all, err := m.queue.immediate(m.ctx, data, alignment)
	for i := range accesses {
		accesses[i].allocation, accesses[i].offset = all.allocation, all.offset+accesses[i].offset
	}
	return accesses, err
}
