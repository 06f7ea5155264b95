package driver

import (
	"context"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

// importBuffer makes a buffer of memory that belongs to the application.
func (d *Device) importBuffer(dtype array.DType, shape []int, wrap func(hal.Backend) (*hal.Outside, error)) (*Buffer, error) {
	size, err := array.ByteSize(dtype, shape)
	if err != nil {
		return nil, hal.Mark(ErrArgument, err)
	}
	b := &Buffer{device: d, header: array.Array{DType: dtype, Shape: slices.Clone(shape)}}
	err = d.do(context.Background(), func() error {
		outside, err := wrap(d.backend)
		if err != nil {
			return err
		}
		if outside.Size < int64(size) {
			return badArgument("%s takes %d bytes, but the range has %d", b.Type(), size, outside.Size)
		}
		a := &allocation{buffer: outside.Buffer, capacity: min(outside.Size, roundUp(int64(size), program.Padding)), outside: outside}
		b.data = span{a, outside.Offset, int64(size)}
		d.buffers[b] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// bindsInPlace reports whether a kernel can use a span where it is. The application's memory may
// lack the alignment, the padding or the usage.
func (s span) bindsInPlace(kind program.BindingKind, alignment int64) bool {
	o := s.outside
	return o == nil || s.size > 0 && s.offset%alignment == 0 &&
		s.offset+padded(s.size) <= o.Offset+s.capacity && slices.Contains(o.Kinds, kind)
}

// standIn is a temporary that takes the place of the application's memory for one launch.
type standIn struct {
	original, copy span
	written        bool
}

// substitute copies what cannot be bound in place to temporaries, and redirects the accesses to
// them. All accesses to one buffer go to one temporary, so that they still see each other's writes.
func (m *machine) substitute(k *program.Kernel, accesses []access) (standIns []standIn, err error) {
	alignment := bindingAlignment(m.call.exe.device.target)
	addressed := addressTable(k) >= 0 // the application's memory may have no address
	for i, b := range k.Bindings {
		if accesses[i].bindsInPlace(b.Kind, alignment) && (!addressed || accesses[i].outside == nil) {
			continue
		}
		s := standIn{original: hull(accesses, accesses[i].span)}
		if s.copy, err = m.temporary(s.original.size); err != nil {
			return nil, err
		}
		m.queue.copy(s.copy, s.original)
		for j := range accesses {
			if a := &accesses[j]; a.allocation == s.original.allocation {
				a.span = span{s.copy.allocation, a.offset - s.original.offset, a.size}
				s.written = s.written || a.write
			}
		}
		standIns = append(standIns, s)
	}
	return standIns, nil
}

// hull extends s to all the accesses to its allocation.
func hull(accesses []access, s span) span {
	start, end := s.offset, s.offset+s.size
	for _, a := range accesses {
		if a.allocation == s.allocation && a.size > 0 {
			start, end = min(start, a.offset), max(end, a.offset+a.size)
		}
	}
	return span{s.allocation, start, end - start}
}

// restore copies back what a launch has written to stand-ins, and lets go of them.
func (m *machine) restore(standIns []standIn) {
	for _, s := range standIns {
		if s.written {
			m.queue.copy(s.original, s.copy)
		}
		s.copy.hold(-1)
	}
}
