package plan

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// maxElements is the most that a buffer can have, as kernels compute indices in 32 bits.
const maxElements = linear.MaxSize

// descriptor says where the elements of a memref are.
type descriptor struct {
	buffer program.Buf
	sizes  []program.Reg
	// dense is set if the elements are row-major from the start of the buffer. If not, offset and strides place them.
	dense   bool
	offset  program.Reg
	strides []program.Reg
}

func (w *writer) descriptor(v *ir.Value) *descriptor { return w.memrefs[v] }

// layout returns the offset and the strides of d, in elements.
func (w *writer) layout(d *descriptor) (offset program.Reg, strides []program.Reg) {
	if !d.dense {
		return d.offset, d.strides
	}
	strides = slices.Repeat([]program.Reg{w.constant(1)}, len(d.sizes))
	for i := len(strides) - 2; i >= 0; i-- {
		strides[i] = w.times(strides[i+1], d.sizes[i+1])
	}
	return w.constant(0), strides
}

// sizes returns the sizes of a memref type, asking dynamic for those that it leaves open, in order.
func (w *writer) sizes(t *ir.Type, dynamic func(d int) program.Reg) []program.Reg {
	sizes := make([]program.Reg, t.Rank())
	for d, n := range t.Shape() {
		if n == ir.Dynamic {
			sizes[d] = dynamic(d)
		} else {
			sizes[d] = w.constant(n)
		}
	}
	return sizes
}

// inTurn returns a function that gives the register of one of values after another.
func (w *writer) inTurn(values []*ir.Value) func(int) program.Reg {
	return func(int) program.Reg {
		next := values[0]
		values = values[1:]
		return w.reg(next)
	}
}

func (w *writer) bytes(t *ir.Type, sizes ...program.Reg) program.Reg {
	size := w.constant(int64(t.Elem().Bytes()))
	for _, n := range sizes {
		size = w.times(size, n)
	}
	return size
}

// staticBytes returns the size of a memref type, or 0 if that is dynamic.
func staticBytes(t *ir.Type) int64 {
	return min(max(t.NumElements(), 0), maxElements+1) * int64(t.Elem().Bytes())
}

// checkSize refuses a buffer of type t that has too many elements, now or when the plan runs.
func (w *writer) checkSize(op *ir.Op, t *ir.Type, sizes []program.Reg) {
	if !t.Elem().IsScalar() {
		panic(op.Errorf("has a buffer of %v; elements must be scalars", t.Elem()))
	}
	if t.IsStatic() {
		if t.NumElements() > maxElements {
			panic(op.Errorf("has the buffer %v, which is over the limit of 2^31 - 1 elements that 32-bit indices can reach", t))
		}
		return
	}
	w.assert(op, w.integer(program.OpULT, 64, w.clampedCount(sizes), w.constant(maxElements+1)),
		fmt.Sprintf("a buffer %v has a negative size, or is over the limit of 2^31 - 1 elements that 32-bit indices can reach", t))
}

// clampedCount returns a number that is over maxElements if a size or the product of all is, or if a size is negative.
func (w *writer) clampedCount(sizes []program.Reg) program.Reg {
	over := w.constant(maxElements + 1)
	count := w.integer(program.OpMinUI, 64, sizes[0], over)
	longest := count
	for _, n := range sizes[1:] {
		n = w.integer(program.OpMinUI, 64, n, over)
		count, longest = w.integer(program.OpMinUI, 64, w.times(count, n), over), w.integer(program.OpMaxUI, 64, longest, n)
	}
	if len(sizes) == 1 {
		return count
	}
	return w.integer(program.OpMaxUI, 64, count, longest)
}

func (w *writer) argument(entry *ir.Op, i int) *descriptor {
	t := entry.Body(0).Arg(i).Type()
	d := &descriptor{buffer: w.buffer(program.Step{Op: program.OpArg, Index: i}), dense: true}
	d.sizes = w.sizes(t, func(dim int) program.Reg {
		return w.scalar(program.Step{Op: program.OpDim, Index: i, Value: int64(dim)})
	})
	// The driver's check of the binding range is the stricter one on most devices.
	if t.IsStatic() || w.program.Target.MaxBindingBytes > maxElements*int64(t.Elem().Bytes()) {
		w.checkSize(entry, t, d.sizes)
	}
	return d
}

// memoryOp writes an op of the memref dialect.
func (w *writer) memoryOp(op *ir.Op) {
	switch op.Def {
	case memref.Alloc, memref.Alloca:
		w.memrefs[op.Result(0)] = w.alloc(op)
	case memref.GetGlobal:
		w.memrefs[op.Result(0)] = &descriptor{buffer: w.global(op), sizes: w.sizes(op.Result(0).Type(), nil), dense: true}
	case memref.Cast:
		w.alias(op.Results(), op.Args())
	case memref.ReinterpretCast:
		w.memrefs[op.Result(0)] = w.reinterpret(op)
	case memref.View:
		t := op.Result(0).Type()
		sizes := w.sizes(t, w.inTurn(op.Args()[2:]))
		part := w.slice(w.descriptor(op.Arg(0)).buffer, w.reg(op.Arg(1)), w.bytes(t, sizes...))
		w.memrefs[op.Result(0)] = &descriptor{buffer: part, sizes: sizes, dense: true}
	case memref.SubView:
		w.memrefs[op.Result(0)] = w.window(op)
	case memref.Dim:
		sizes := w.descriptor(op.Arg(0)).sizes
		d, ok := op.Arg(1).ConstantInt()
		if !ok || d < 0 || d >= int64(len(sizes)) {
			panic(op.Errorf("needs a constant dimension below the rank"))
		}
		w.scalars[op.Result(0)] = sizes[d]
	case memref.Copy:
		w.copy(op)
	case memref.Load:
		s := w.access(op, 0)
		s.Op = program.OpRead
		w.scalars[op.Result(0)] = w.scalar(s)
	case memref.Store:
		s := w.access(op, 1)
		s.Op, s.In = program.OpWrite, append(s.In, w.reg(op.Arg(0)))
		w.emit(s)
	case memref.Dealloc:
	default:
		panic(op.Errorf("is not supported outside a kernel"))
	}
}

func (w *writer) window(op *ir.Op) *descriptor {
	if !view.IsWindow(op.Result(0)) {
		panic(op.Errorf("is not supported outside a kernel"))
	}
	t := op.Result(0).Type()
	d := &descriptor{sizes: w.sizes(t, nil), dense: true}
	d.buffer = w.slice(w.descriptor(op.Arg(0)).buffer, w.bytes(t, w.reg(op.Arg(1))), w.bytes(t, d.sizes...))
	return d
}

func (w *writer) slice(of program.Buf, offset, size program.Reg) program.Buf {
	return w.buffer(program.Step{Op: program.OpSlice, In: []program.Reg{offset, size}, Bufs: []program.Buf{of}})
}

func (w *writer) alloc(op *ir.Op) *descriptor {
	t := op.Result(0).Type()
	d := &descriptor{sizes: w.sizes(t, w.inTurn(op.Args())), dense: true}
	w.checkSize(op, t, d.sizes)
	s := program.Step{Op: program.OpAlloc, In: []program.Reg{w.bytes(t, d.sizes...)}, Loc: op.Loc.String()}
	switch temp := w.memory.temporaries[op]; {
	case temp == nil:
		d.buffer = w.buffer(s)
	case t.IsStatic():
		d.buffer = w.slice(w.arenas[temp.arena], w.constant(temp.offset), s.In[0])
	default:
		d.buffer = w.dynamicPart(temp, s)
	}
	return d
}

func (w *writer) reinterpret(op *ir.Op) *descriptor {
	mixed := func(group string) (regs []program.Reg) {
		dynamic := w.inTurn(op.Group(group))
		for i, n := range ir.Ints(op.Attr("static_" + group)) {
			if n == ir.Dynamic {
				regs = append(regs, dynamic(i))
			} else {
				regs = append(regs, w.constant(n))
			}
		}
		return regs
	}
	d := &descriptor{buffer: w.descriptor(op.Arg(0)).buffer, sizes: mixed("sizes"), dense: op.Result(0).Type().Layout() == nil}
	if !d.dense {
		d.offset, d.strides = mixed("offsets")[0], mixed("strides")
	}
	return d
}

func (w *writer) copy(op *ir.Op) {
	from, to := w.descriptor(op.Arg(0)), w.descriptor(op.Arg(1))
	if !from.dense || !to.dense {
		panic(op.Errorf("between strided views must be lowered to loops first"))
	}
	zero := w.constant(0)
	w.emit(program.Step{
		Op: program.OpCopy, Loc: op.Loc.String(),
		In: []program.Reg{zero, zero, w.bytes(op.Arg(0).Type(), from.sizes...)}, Bufs: []program.Buf{to.buffer, from.buffer},
	})
}

// access returns the start of a step that reads or writes one element. The operands of op from
// position first on are a memref and indices.
func (w *writer) access(op *ir.Op, first int) program.Step {
	t, d := op.Arg(first).Type(), w.descriptor(op.Arg(first))
	at, strides := w.layout(d)
	for i, index := range w.regs(op.Args()[first+1:]) {
		at = w.plus(at, w.times(index, strides[i]))
	}
	return program.Step{
		In: []program.Reg{w.bytes(t, at)}, Bufs: []program.Buf{d.buffer},
		Bits: 8 * DTypeOf(op, t.Elem()).Size(), Loc: op.Loc.String(),
	}
}
