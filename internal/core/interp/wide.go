package interp

import (
	"bytes"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// isWide reports whether op is an aligned access to a flat buffer, as tiled kernels have them.
func isWide(op *ir.Op, vec, base *ir.Value) bool {
	return op.Attr("alignment") != nil && vec.Type().Rank() == 1 && base.Type().Rank() == 1 &&
		base.Type().Layout() == nil && base.Type().Elem() == vec.Type().Elem()
}

// wideBytes returns the bytes that an access of n elements at index i reaches in the buffer.
// They are fewer than it asks for if it ends in the padding that a device adds.
func (v *view) wideBytes(op *ir.Op, i, n int64) []byte {
	start, end, size := i*int64(v.width), (i+n)*int64(v.width), int64(len(v.data))
	if i < 0 || i > size+program.Padding || end > max(size+program.Padding-1, program.Padding)/program.Padding*program.Padding || v.freed {
		v.checkPlaces(op, i, i+n-1)
	}
	if alignment := op.IntAttr("alignment"); alignment > 0 && start%alignment != 0 {
		panic(op.Errorf("starts at byte %d, which is not aligned to %d", start, alignment))
	}
	return v.data[min(start, size):min(end, size)]
}

// wideLoad sets all bits of an element that is in the padding, so that its use shows.
func (m *machine) wideLoad(op *ir.Op) step {
	base, index, t := m.cell(op.Arg(0)), m.cell(op.Arg(1)), op.Result(0).Type()
	blank := allocate(op, t.Elem(), t.Shape())
	for place := range blank.count() {
		blank.set(place, t.Elem().IntBits(-1))
	}
	return m.produce(op, func() *view {
		v := *blank
		v.buffer = &buffer{data: bytes.Clone(blank.data)}
		copy(v.data, base.view.wideBytes(op, index.index(), v.sizes[0]))
		return &v
	})
}

func (m *machine) wideStore(op *ir.Op) step {
	value, base, index := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.cell(op.Arg(2))
	return func() {
		base.view.checkWritable(op)
		copy(base.view.wideBytes(op, index.index(), value.view.sizes[0]), value.view.dense(op).data)
	}
}
