package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		memref.Alloc:            (*machine).alloc,
		memref.Alloca:           (*machine).alloc,
		memref.Realloc:          (*machine).realloc,
		memref.Dealloc:          (*machine).dealloc,
		memref.GetGlobal:        (*machine).getGlobal,
		memref.Load:             (*machine).load,
		memref.Store:            (*machine).store,
		memref.Copy:             (*machine).copy,
		memref.AtomicRMW:        (*machine).atomic,
		memref.GenericAtomicRMW: (*machine).genericAtomic,
		memref.Prefetch:         ignore,
		memref.Dim:              (*machine).dim,
		memref.Rank:             (*machine).rank,
		memref.Cast:             (*machine).cast,
		memref.MemorySpaceCast:  (*machine).cast,
		memref.AssumeAlignment:  (*machine).cast,
		memref.SubView:          (*machine).subView,
		memref.ReinterpretCast:  (*machine).reinterpret,
		memref.CollapseShape:    (*machine).collapse,
		memref.ExpandShape:      (*machine).expand,
		memref.Reshape:          (*machine).reshape,
		memref.Transpose:        (*machine).transpose,
		memref.View:             (*machine).byteView,

		memref.ExtractStridedMetadata: (*machine).metadata,

		bufferization.ToTensor:                 (*machine).snapshot,
		bufferization.ToBuffer:                 (*machine).snapshot,
		bufferization.Clone:                    (*machine).snapshot,
		bufferization.AllocTensor:              (*machine).allocTensor,
		bufferization.DeallocTensor:            ignore,
		bufferization.MaterializeInDestination: (*machine).materialize,
	})
}

func ignore(*machine, *ir.Op) step { return nil }

// fresh returns a function that allocates op's result, given its dynamic sizes.
func (m *machine) fresh(op *ir.Op, dynamic []*ir.Value) func() *view {
	t := op.Result(0).Type()
	sizes := m.mixed(shaped.Join(slices.Concat(t.Shape(), t.Elem().Shape()), dynamic))
	return func() *view { return laidOut(op, allocate(op, t.Elem().Elem(), sizes())) }
}

// laidOut gives the new buffer v the layout of op's result.
func laidOut(op *ir.Op, v *view) *view {
	t := op.Result(0).Type()
	if !t.IsMemRef() || t.Layout() == nil {
		return v
	}
	v, err := withLayout(v, t)
	if err != nil {
		panic(op.Errorf("cannot run: %v", err))
	}
	return v
}

// alloc makes a new buffer each time, but one in workgroup memory only for the first invocation that asks for those sizes.
func (m *machine) alloc(op *ir.Op) step {
	fresh := m.fresh(op, op.Group("dynamicSizes"))
	if m.invocation == nil || !slices.Contains(m.invocation.shared, op.Result(0)) {
		return m.produce(op, fresh)
	}
	c, t := m.cell(op.Result(0)), op.Result(0).Type()
	sizes := m.mixed(shaped.Join(slices.Concat(t.Shape(), t.Elem().Shape()), op.Group("dynamicSizes")))
	return func() {
		if c.view == nil || !slices.Equal(c.view.sizes, sizes()) {
			c.view = fresh()
		}
	}
}

func (m *machine) realloc(op *ir.Op) step {
	source, fresh := m.cell(op.Arg(0)), m.fresh(op, op.Args()[1:])
	return m.produce(op, func() *view {
		from, to := source.view, fresh()
		for i := range min(from.count(), to.count()) {
			to.store(i, from.load(from.place(op, []int64{i})))
		}
		return to
	})
}

func (m *machine) dealloc(op *ir.Op) step {
	if m.invocation != nil && gpu.IsShared(op.Arg(0).Type()) {
		return nil // other invocations may still use it
	}
	c := m.cell(op.Arg(0))
	return func() {
		if c.view.freed {
			panic(op.Errorf("frees a buffer a second time"))
		}
		c.view.freed = true
	}
}

func (m *machine) getGlobal(op *ir.Op) step {
	global := memref.GlobalOf(op)
	if m.globals[global] == nil {
		t := op.Result(0).Type()
		var v *view
		if initial, ok := global.Attr("initial_value").(*ir.DenseAttr); ok {
			v = constant(global, initial).view
		} else {
			v = allocate(global, t.Elem(), t.Shape())
		}
		v = laidOut(op, v)
		v.constant = global.Attr("constant") != nil
		m.globals[global] = &cell{view: v}
	}
	*m.cell(op.Result(0)) = *m.globals[global]
	return nil
}

func (m *machine) load(op *ir.Op) step {
	if op.Result(0).Type().IsVector() {
		return m.vectorLoad(op)
	}
	from, at, result := m.cell(op.Arg(0)), m.indices(op.Args()[1:]), m.cell(op.Result(0))
	return func() { *result = from.view.load(from.view.place(op, at())) }
}

func (m *machine) store(op *ir.Op) step {
	if op.Arg(0).Type().IsVector() {
		return m.vectorStore(op)
	}
	value, to, at := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.indices(op.Args()[2:])
	return func() {
		to.view.checkWritable(op)
		to.view.store(to.view.place(op, at()), *value)
	}
}

func (m *machine) copy(op *ir.Op) step {
	from, to := m.cell(op.Arg(0)), m.cell(op.Arg(1))
	return func() { copyElements(op, to.view, from.view) }
}

// update returns the step that applies f to the element that operand i and the later ones name.
func (m *machine) update(op *ir.Op, i int, f func(old uint64) uint64) step {
	target, at, result := m.cell(op.Arg(i)), m.indices(op.Args()[i+1:]), m.cell(op.Result(0))
	return func() {
		v := target.view
		v.checkWritable(op)
		place := v.place(op, at())
		result.bits = v.get(place)
		v.set(place, f(result.bits))
	}
}

func (m *machine) atomic(op *ir.Op) step {
	value := m.cell(op.Arg(0))
	def := memref.Combiner(op.IntAttr("kind"))
	if def == nil {
		return m.polling(op, m.update(op, 1, func(uint64) uint64 { return value.bits }))
	}
	combine := scalarFunc(op, def, op.Arg(0).Type())
	return m.polling(op, m.update(op, 1, func(old uint64) uint64 { return combine(old, value.bits, 0) }))
}

// scalarFunc returns what the binary op def computes for values of type t, on behalf of op.
func scalarFunc(op *ir.Op, def *ir.OpDef, t *ir.Type) ir.ScalarFunc {
	f := def.Eval(ir.NewOp(def, op.Loc, []*ir.Type{t}, ir.NewBlock(t, t).Args()...), 0)
	if f == nil {
		panic(op.Errorf("has a type that the interpreter does not support"))
	}
	return f
}

func (m *machine) genericAtomic(op *ir.Op) step {
	body := m.block(op.Body(0))
	return m.polling(op, m.update(op, 0, func(old uint64) uint64 {
		body.args[0].bits = old
		body.run()
		return body.yields[0].bits
	}))
}

func (m *machine) dim(op *ir.Op) step {
	source, dim, result := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.cell(op.Result(0))
	return func() {
		if dim.bits >= uint64(len(source.view.sizes)) {
			panic(op.Errorf("asks for dimension %d of a value of rank %d", dim.index(), len(source.view.sizes)))
		}
		result.bits = uint64(source.view.sizes[dim.bits])
	}
}

func (m *machine) rank(op *ir.Op) step {
	source, result := m.cell(op.Arg(0)), m.cell(op.Result(0))
	return func() { result.bits = uint64(len(source.view.sizes)) }
}

func (m *machine) snapshot(op *ir.Op) step {
	return m.derive(op, func(v *view) *view { return laidOut(op, v.clone(op)) })
}

func (m *machine) allocTensor(op *ir.Op) step {
	if len(op.Group("copy")) > 0 {
		return m.snapshot(op)
	}
	return m.produce(op, m.fresh(op, op.Group("dynamic_sizes")))
}

func (m *machine) materialize(op *ir.Op) step {
	if op.NumResults() == 0 {
		return m.copy(op)
	}
	return m.cast(op)
}
