package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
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

func (m *machine) alloc(op *ir.Op) step {
	if m.invocation != nil && slices.Contains(m.invocation.shared, op.Result(0)) {
		return nil
	}
	return m.produce(op, m.fresh(op, op.Group("dynamicSizes")))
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

// derive returns the step that computes op's result from the view of its first operand, and checks its sizes.
func (m *machine) derive(op *ir.Op, f func(v *view) *view) step {
	source, t := m.cell(op.Arg(0)), op.Result(0).Type()
	return m.produce(op, func() *view {
		v := f(source.view)
		if !t.IsUnranked() && !slices.EqualFunc(v.sizes, t.Shape(), func(n, size int64) bool { return n >= 0 && shaped.Agree(n, size) }) {
			panic(op.Errorf("has the sizes %v, which %v cannot have", v.sizes, t))
		}
		return v
	})
}

func (m *machine) cast(op *ir.Op) step { return m.derive(op, func(v *view) *view { return v }) }

// slice returns the function that takes op's slice, which has type part, of a view.
func (m *machine) slice(op *ir.Op, part *ir.Type) func(v *view) *view {
	s := shaped.SliceOf(op)
	offsetList, sizeList, strideList, kept := m.mixed(s.Offsets), m.mixed(s.Sizes), m.mixed(s.Strides), s.Kept(part.Shape())
	return func(v *view) *view {
		offsets, sizes, strides := offsetList(), sizeList(), strideList()
		empty := slices.Contains(sizes, 0)
		for dim, size := range sizes {
			first, last := offsets[dim], offsets[dim]+(size-1)*strides[dim]
			if size < 0 || !empty && (min(first, last) < 0 || max(first, last) >= v.sizes[dim]) {
				panic(op.Errorf("is out of bounds: it takes %v %v %v from the sizes %v", offsets, sizes, strides, v.sizes))
			}
		}
		w := v.with(v.offset+dot(offsets, v.strides), nil, nil)
		for _, dim := range kept {
			w.sizes, w.strides = append(w.sizes, sizes[dim]), append(w.strides, strides[dim]*v.strides[dim])
		}
		return w
	}
}

func (m *machine) subView(op *ir.Op) step { return m.derive(op, m.slice(op, op.Result(0).Type())) }

func (m *machine) reinterpret(op *ir.Op) step {
	s := shaped.SliceOf(op)
	offset, sizes, strides := m.mixed(s.Offsets), m.mixed(s.Sizes), m.mixed(s.Strides)
	return m.derive(op, func(v *view) *view { return v.with(offset()[0], sizes(), strides()) })
}

func (m *machine) collapse(op *ir.Op) step {
	groups := shaped.Groups(op)
	return m.derive(op, func(v *view) *view {
		w := v.with(v.offset, shaped.Collapsed(v.sizes, groups), nil)
		if v.isDense() {
			w.strides = rowMajor(w.sizes)
			return w
		}
		for _, group := range groups {
			w.strides = append(w.strides, groupStride(op, v, group))
		}
		return w
	})
}

// groupStride returns the stride of the dimensions in group, taken as one.
func groupStride(op *ir.Op, v *view, group []int) int64 {
	stride, span := v.strides[group[len(group)-1]], int64(1)
	for _, dim := range slices.Backward(group) {
		if span == 1 && v.sizes[dim] != 1 {
			stride = v.strides[dim]
		}
		if v.sizes[dim] != 1 && v.strides[dim] != stride*span && v.count() > 0 {
			panic(op.Errorf("joins dimensions that are not contiguous: the sizes are %v, and the strides %v", v.sizes, v.strides))
		}
		span *= v.sizes[dim]
	}
	return stride
}

func (m *machine) expand(op *ir.Op) step {
	groups, sizes := shaped.Groups(op), m.mixed(shaped.OutputShape(op))
	return m.derive(op, func(v *view) *view {
		w := v.with(v.offset, sizes(), nil)
		sameSizes(op, shaped.Collapsed(w.sizes, groups), v.sizes)
		w.strides = rowMajor(w.sizes)
		for i, group := range groups {
			stride := v.strides[i]
			for _, dim := range slices.Backward(group) {
				w.strides[dim] = stride
				stride *= w.sizes[dim]
			}
		}
		return w
	})
}

func (m *machine) reshape(op *ir.Op) step {
	shape, t := m.cell(op.Arg(1)), op.Arg(1).Type().Elem()
	return m.derive(op, func(v *view) *view {
		var sizes []int64
		eachPoint(shape.view.sizes, func(at []int64) { sizes = append(sizes, t.IntValue(shape.view.get(shape.view.place(op, at)))) })
		if product(sizes) != v.count() {
			panic(op.Errorf("cannot give the sizes %v to %d elements", sizes, v.count()))
		}
		return v.with(v.offset, sizes, rowMajor(sizes))
	})
}

func (m *machine) transpose(op *ir.Op) step {
	order, _ := op.Attr("permutation").(*ir.AffineMap).Projected()
	return m.derive(op, func(v *view) *view {
		w := v.with(v.offset, nil, nil)
		for _, dim := range order {
			w.sizes, w.strides = append(w.sizes, v.sizes[dim]), append(w.strides, v.strides[dim])
		}
		return w
	})
}

func (m *machine) byteView(op *ir.Op) step {
	t := op.Result(0).Type()
	source, shift, sizeList := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.mixed(shaped.Join(t.Shape(), op.Args()[2:]))
	return m.produce(op, func() *view {
		v := source.view
		if sizes := sizeList(); slices.ContainsFunc(sizes, func(n int64) bool { return n < 0 }) {
			panic(op.Errorf("has a negative size in %v", sizes))
		}
		if v.check(op); shift.bits > uint64(v.count()) {
			panic(op.Errorf("is out of bounds: it starts at byte %d of %d", shift.index(), v.count()))
		}
		w := allocate(op, t.Elem().Elem(), []int64{0})
		w.data, w.constant, w.sizes = v.data[shift.bits:v.count()], v.constant, append(sizeList(), t.Elem().Shape()...)
		w.strides = rowMajor(w.sizes)
		w.check(op)
		return w
	})
}

func (m *machine) metadata(op *ir.Op) step {
	source, results := m.cell(op.Arg(0)), m.cells(op.Results())
	return func() {
		v := source.view
		results[0].view = v.with(0, nil, nil)
		for i, n := range slices.Concat([]int64{v.offset}, v.sizes, v.strides) {
			results[1+i].bits = uint64(n)
		}
	}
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
