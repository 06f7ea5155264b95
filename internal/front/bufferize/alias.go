package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// memory stands for one allocation, and lists the tensors in it that may still be read.
type memory struct {
	writable bool
	tenants  []*ir.Value
	// fixed marks the buffer of a loop that does not carry it, as the loop's body sees it.
	fixed bool
	// home is the block that makes a new instance of the memory each time it runs.
	home *ir.Block
}

// placement says where a tensor is. It is not changed once made.
type placement struct {
	buffer *ir.Value
	// memories holds all that the buffer may be in; after a branch there are several.
	memories []*memory
	// within is the innermost slice of another tensor that holds the buffer, or nil.
	within *window
	// undefined is set while nothing has written the elements.
	undefined bool
}

// window is a slice of a tensor.
type window struct {
	of    *ir.Value
	slice *ir.Op
	view  *ir.Value
	outer *window
}

// owned returns the placement in a buffer that nothing else refers to.
func owned(buffer *ir.Value) *placement {
	return &placement{buffer: buffer, memories: []*memory{{writable: true, home: buffer.Block()}}}
}

func undefined(buffer *ir.Value) *placement {
	p := owned(buffer)
	p.undefined = true
	return p
}

// viewedAs returns the placement of the same elements behind another memref.
func (p *placement) viewedAs(buffer *ir.Value) *placement {
	return &placement{buffer, p.memories, p.within, p.undefined}
}

func (p *placement) written() *placement { return &placement{p.buffer, p.memories, p.within, false} }

func (p *placement) overlaps(q *placement) bool {
	return slices.ContainsFunc(p.memories, func(m *memory) bool { return slices.Contains(q.memories, m) })
}

// isReshapedBack reports whether v is origin, or comes of it by casts and reshapes that end in the same static shape.
func isReshapedBack(v, origin *ir.Value) bool {
	same := v.Type().IsStatic() && slices.Equal(v.Type().Shape(), origin.Type().Shape())
	for same && v != origin && v.Op().Is(memref.Cast, memref.CollapseShape, memref.ExpandShape) {
		v = v.Op().Arg(0)
	}
	return v == origin
}

// fills reports whether p is exactly the slice of dest that insert writes.
func (p *placement) fills(dest *ir.Value, insert *ir.Op) bool {
	w := p.within
	return w != nil && isReshapedBack(p.buffer, w.view) && w.of == dest && sameSlice(w.slice, insert)
}

func (c *converter) place(v *ir.Value, p *placement) {
	c.tensors[v] = p
	for _, m := range p.memories {
		if m.writable {
			m.tenants = append(m.tenants, v)
		}
	}
}

// canWrite reports whether op may change the elements at p. harmless judges op's own reads.
func (c *converter) canWrite(p *placement, op *ir.Op, harmless func(operand int) bool) bool {
	now := c.spans[op].start
	for _, m := range p.memories {
		if !m.writable {
			return false
		}
		m.tenants = slices.DeleteFunc(m.tenants, func(v *ir.Value) bool { return c.lastRead[v] < now })
		for _, v := range m.tenants {
			for _, r := range slices.Backward(c.reads[v]) {
				if r.loop == nil && (r.op == op && harmless(r.operand) || replaces(r, v, p.within)) {
					continue
				}
				if c.follows(r, op) {
					return false
				}
			}
		}
	}
	return true
}

// replaces reports whether r inserts into v at one of the windows, and so does not need what was there.
func replaces(r read, v *ir.Value, w *window) bool {
	if !r.op.Is(tensor.InsertSlice, tensor.ParallelInsertSlice) || r.operand != 1 {
		return false
	}
	for ; w != nil; w = w.outer {
		if w.of == v && sameSlice(w.slice, r.op) {
			return true
		}
	}
	return false
}

// writable returns a placement with the elements of an operand, which op may change.
func (c *converter) writable(b *ir.Builder, op *ir.Op, operand int) *placement {
	p := c.tensors[op.Arg(operand)]
	if c.canWrite(p, op, func(i int) bool { return i == operand }) {
		return p.written()
	}
	return c.copyOf(b, p).written()
}

// copyOf returns a new root with the elements at p.
func (c *converter) copyOf(b *ir.Builder, p *placement) *placement {
	buffer := newBufferLike(b, p.buffer)
	if p.undefined {
		return undefined(buffer)
	}
	build.Copy(b, p.buffer, buffer)
	return owned(buffer)
}

// root returns p, or a copy if p is not row-major.
func (c *converter) root(b *ir.Builder, p *placement) *placement {
	if p.buffer.Type() == bufferType(p.buffer.Type()) {
		return p
	}
	return c.copyOf(b, p)
}

// exclusiveRoot returns a root with the elements at p that the receiver may keep and change: a copy,
// unless all memories of p are transferable and not yet taken.
func (c *converter) exclusiveRoot(b *ir.Builder, p *placement, taken map[*memory]bool, transferable func(*memory) bool) *ir.Value {
	if slices.ContainsFunc(p.memories, func(m *memory) bool { return taken[m] || !transferable(m) }) {
		return c.copyOf(b, p).buffer
	}
	p = c.root(b, p)
	for _, m := range p.memories {
		taken[m] = true
	}
	return p.buffer
}
