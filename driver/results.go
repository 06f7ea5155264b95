package driver

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// result is a scalar, or an array that is still on the device.
type result struct {
	bits  uint64
	shape []int
	data  span
	// into is the buffer that the result must end up in, if there is one.
	into *Buffer
}

// alloc returns the buffer of an OpAlloc.
func (m *machine) alloc(s *program.Step) (span, error) {
	c, size := m.call, m.in(s, 0)
	if a, ok := c.exe.resultAllocations[s]; ok {
		r := &c.results[a.result]
		if err := c.makeRoom(r, size); err != nil {
			return span{}, err
		}
		if r.into != nil && r.into.data.size == size && c.canWrite(r.into.data, a.replaces) {
			return r.into.data, nil
		}
	}
	return c.pool.get(size, m.flush)
}

// makeRoom gives a result a new buffer, if the call is to return one.
func (c *Call) makeRoom(r *result, size int64) (err error) {
	if c.makesBuffers && r.into == nil {
		r.into, err = c.exe.device.allocateBuffer(size)
	}
	return err
}

// canWrite reports whether s is clear of all arguments, except that it may be exactly the one that it replaces.
func (c *Call) canWrite(s span, replaces int) bool {
	for i, a := range c.args {
		if a.data.overlaps(s.withPadding()) && (i != replaces || a.data != s) {
			return false
		}
	}
	return true
}

func (m *machine) setResults(s *program.Step) error {
	scalars, buffers := s.In, s.Bufs
	for i, t := range m.program.Results {
		r := &m.call.results[i]
		r.shape = r.shape[:0]
		for _, reg := range scalars[:len(t.Shape)] {
			r.shape = append(r.shape, int(m.scalars[reg]))
		}
		size, err := array.ByteSize(t.DType, r.shape)
		if t.Kind == program.Scalar {
			r.bits, scalars = m.scalars[scalars[0]], scalars[1:]
		} else if err == nil {
			r.data, err = m.buffers[buffers[0]].slice(0, int64(size))
			scalars, buffers = scalars[len(t.Shape):], buffers[1:]
		}
		if err == nil {
			err = m.call.fitRoom(r, t, int64(size))
		}
		if err != nil {
			return fmt.Errorf("result %d of @%s: %w", i, m.program.Entry, err)
		}
	}
	return m.deliver()
}

// fitRoom gives a new buffer the type of its result, or checks that of the caller's.
func (c *Call) fitRoom(r *result, t program.Type, size int64) error {
	if err := c.makeRoom(r, size); err != nil || r.into == nil {
		return err
	}
	if c.makesBuffers {
		r.into.header = array.Array{DType: t.DType, Shape: slices.Clone(r.shape)}
		r.into.data.size = size
	}
	return checkResult(t, r.shape, &r.into.header)
}

// deliver queues the moves of results to the buffers that they are not in yet.
func (m *machine) deliver() error {
	results := m.call.results
	// A result may lie where another must go, as when a function swaps its arguments in place.
	for i := range results {
		r := &results[i]
		inTheWay := func(other result) bool { return other.into != nil && other.into.data.overlaps(r.data) }
		if (r.into == nil || r.into.data != r.data) && slices.ContainsFunc(results, inTheWay) {
			aside, err := m.temporary(r.data.size)
			if err != nil {
				return err
			}
			m.queue.copy(aside, r.data)
			r.data = aside
		}
	}
	for i, r := range results {
		switch {
		case r.into == nil:
		case m.program.Results[i].Kind == program.Scalar:
			if err := m.store(r.into.data, r.bits); err != nil {
				return err
			}
		case r.into.data != r.data:
			m.queue.copy(r.into.data, r.data)
		}
	}
	return nil
}

// store queues the write of the low bytes of a scalar.
func (m *machine) store(to span, bits uint64) error {
	return m.queue.write(m.ctx, to, binary.LittleEndian.AppendUint64(nil, bits)[:to.size])
}

// fetch copies result i of the last run to the host.
func (c *Call) fetch(i int, into *array.Array) error {
	r, t := &c.results[i], c.exe.program.Results[i]
	if err := checkResult(t, r.shape, into); err != nil {
		return fmt.Errorf("result %d of @%s: %w", i, c.exe.program.Entry, err)
	}
	if t.Kind == program.Scalar {
		into.SetBits(0, r.bits)
		return nil
	}
	return r.data.buffer.Read(r.data.offset, into.Data)
}
