package driver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

// allocation is a device buffer.
type allocation struct {
	buffer   hal.Buffer
	capacity int64 // a multiple of program.Padding, unless the memory is outside
	written  bool  // by a command, at any time
	// outside is nil unless the memory belongs to the application.
	outside *hal.Outside

	// A temporary returns to its pool when the last register lets go of it.
	pool *pool
	refs int
}

func newAllocation(backend hal.Backend, size int64, shared bool) (*allocation, error) {
	if size < 0 || size > array.MaxBytes {
		return nil, unsupported("cannot allocate %d bytes: a buffer has from 0 to %d", size, int64(array.MaxBytes))
	}
	capacity := padded(size)
	buffer, err := backend.NewBuffer(capacity, shared)
	if err == nil && size < capacity {
		// Tiles at an edge compute with the padding. Left as it is, it is often denormal, which can make a CPU twenty times slower.
		if err = buffer.Write(size, make([]byte, capacity-size)); err != nil {
			buffer.Release()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %d bytes on the device: %w", size, err)
	}
	return &allocation{buffer: buffer, capacity: capacity}, nil
}

func padded(size int64) int64 { return roundUp(max(size, 1), program.Padding) }

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func releaseAll(list []*allocation) {
	for _, a := range list {
		if a != nil {
			a.buffer.Release()
		}
	}
}

func totalBytes(list []*allocation) (total int64) {
	for _, a := range list {
		if a != nil {
			total += a.capacity
		}
	}
	return total
}

// span is what a buffer register holds. The zero span is an empty register.
type span struct {
	*allocation
	offset, size int64
}

// slice returns a part of s.
func (s span) slice(offset, size int64) (span, error) {
	if s.allocation == nil {
		return span{}, errors.New("a buffer is used before it is allocated or after it is freed")
	}
	if offset < 0 || size < 0 || size > s.size || offset > s.size-size {
		return span{}, fmt.Errorf("out of bounds: %d bytes at offset %d of a buffer of %d bytes", size, offset, s.size)
	}
	return span{s.allocation, s.offset + offset, size}, nil
}

func (s span) whole() (span, error) { return s.slice(0, s.size) }

func (s span) overlaps(other span) bool {
	return s.offset < other.offset+other.size && other.offset < s.offset+s.size && s.sharesBuffer(other)
}

func (s span) sharesBuffer(other span) bool {
	if s.allocation == nil || other.allocation == nil {
		return false
	}
	return s.allocation == other.allocation || s.outside != nil && other.outside != nil && s.outside.Handle == other.outside.Handle
}

// withPadding extends the span of a Buffer to all that a kernel may touch.
func (s span) withPadding() span { return span{s.allocation, s.offset, s.capacity} }

func (s span) toRange() hal.Range { return hal.Range{Buffer: s.buffer, Offset: s.offset, Size: s.size} }

// hold adds delta to the count of registers that refer to the span's buffer.
func (s span) hold(delta int) {
	if s.allocation == nil || s.pool == nil {
		return
	}
	if s.refs += delta; s.refs == 0 {
		s.pool.idle = append(s.pool.idle, s.allocation)
	}
}

// Past these bounds a pool gives its idle buffers back to the device.
const (
	maxIdleBytes   = 256 << 20
	maxIdleBuffers = 256
)

// pool recycles the temporaries of a call. An idle buffer may still be in use by recorded commands;
// barriers order those before its next use.
type pool struct {
	backend   hal.Backend
	all, idle []*allocation
}

// get returns a buffer that nothing refers to. It calls drain before it releases any.
func (p *pool) get(size int64, drain func() error) (span, error) {
	if a := p.takeIdle(size); a != nil {
		return span{a, 0, size}, nil
	}
	if len(p.idle) > maxIdleBuffers || totalBytes(p.idle) > maxIdleBytes {
		if err := drain(); err != nil {
			return span{}, err
		}
		releaseAll(p.idle)
		p.all = slices.DeleteFunc(p.all, func(a *allocation) bool { return a.refs == 0 })
		p.idle = nil
	}
	a, err := newAllocation(p.backend, size, false)
	if err != nil {
		return span{}, err
	}
	a.pool = p
	p.all = append(p.all, a)
	return span{a, 0, size}, nil
}

// takeIdle returns the smallest idle buffer that fits and would be at least half used.
func (p *pool) takeIdle(size int64) *allocation {
	if size < 0 || size > array.MaxBytes {
		return nil
	}
	best, capacity := -1, padded(size)
	for i, a := range p.idle {
		if capacity <= a.capacity && a.capacity <= 2*capacity && (best < 0 || a.capacity < p.idle[best].capacity) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	a := p.idle[best]
	p.idle = slices.Delete(p.idle, best, best+1)
	return a
}

// reset makes every buffer idle, for a new run of the plan.
func (p *pool) reset() {
	for _, a := range p.all {
		a.refs = 0
	}
	p.idle = append(p.idle[:0], p.all...)
}
