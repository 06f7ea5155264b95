package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		tensor.Empty:         (*machine).alloc,
		tensor.Splat:         (*machine).splat,
		tensor.FromElements:  (*machine).fromElements,
		tensor.Generate:      (*machine).generate,
		tensor.Dim:           (*machine).dim,
		tensor.Rank:          (*machine).rank,
		tensor.Extract:       (*machine).load,
		tensor.Insert:        (*machine).insert,
		tensor.Cast:          (*machine).cast,
		tensor.Bitcast:       (*machine).cast,
		tensor.CollapseShape: (*machine).collapse,
		tensor.ExpandShape:   (*machine).expand,
		tensor.Reshape:       (*machine).reshape,
		tensor.ExtractSlice:  (*machine).extractSlice,
		tensor.InsertSlice:   (*machine).insertSlice,
		tensor.Pad:           (*machine).pad,
		tensor.Concat:        (*machine).concat,
		tensor.Gather:        (*machine).gatherSlices,
		tensor.Scatter:       (*machine).scatterSlices,

		mlprogram.GlobalLoad:      (*machine).loadGlobal,
		mlprogram.GlobalLoadConst: (*machine).loadGlobal,
		mlprogram.GlobalStore:     (*machine).storeGlobal,
	})
}

func (m *machine) splat(op *ir.Op) step {
	value, fresh := m.cell(op.Arg(0)), m.fresh(op, op.Args()[1:])
	return m.produce(op, func() *view {
		v := fresh()
		for place := range v.count() {
			v.store(place, *value)
		}
		return v
	})
}

func (m *machine) fromElements(op *ir.Op) step {
	elements, fresh := m.cells(op.Args()), m.fresh(op, nil)
	return m.produce(op, func() *view {
		v := fresh()
		for place, c := range elements {
			v.store(int64(place), *c)
		}
		return v
	})
}

// elementAt returns the function that runs op's body for the given indices.
func (m *machine) elementAt(op *ir.Op) func(at []int64) cell {
	body := m.block(op.Body(0))
	return func(at []int64) cell {
		m.tick(op)
		for dim, i := range at {
			body.args[dim].bits = uint64(i)
		}
		body.run()
		return *body.yields[0]
	}
}

func (m *machine) generate(op *ir.Op) step {
	element, fresh := m.elementAt(op), m.fresh(op, op.Args())
	return m.produce(op, func() *view {
		v := fresh()
		eachPoint(v.sizes, func(at []int64) { v.store(dot(at, v.strides), element(at)) })
		return v
	})
}

func (m *machine) insert(op *ir.Op) step {
	value, whole, at := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.indices(op.Args()[2:])
	return m.produce(op, func() *view {
		v := whole.view.own(op)
		v.store(v.place(op, at()), *value)
		return v
	})
}

func (m *machine) extractSlice(op *ir.Op) step {
	slice := m.slice(op, op.Result(0).Type())
	return m.derive(op, func(v *view) *view { return slice(v).clone(op) })
}

func (m *machine) insertSlice(op *ir.Op) step {
	part, whole, slice := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.slice(op, op.Arg(0).Type())
	return m.produce(op, func() *view {
		v := whole.view.own(op)
		copyElements(op, slice(v), part.view)
		return v
	})
}

func (m *machine) pad(op *ir.Op) step {
	low, high := tensor.Padding(op)
	lows, highs, element := m.mixed(low), m.mixed(high), m.elementAt(op)
	return m.derive(op, func(source *view) *view {
		low, sizes := lows(), highs()
		for dim := range sizes {
			sizes[dim] += low[dim] + source.sizes[dim]
		}
		v := allocateBytes(op, source.width, sizes)
		eachPoint(sizes, func(at []int64) {
			place, inside := int64(0), true
			for dim, i := range at {
				place += (i - low[dim]) * source.strides[dim]
				inside = inside && i >= low[dim] && i-low[dim] < source.sizes[dim]
			}
			if inside {
				v.store(dot(at, v.strides), source.load(place))
			} else {
				v.store(dot(at, v.strides), element(at))
			}
		})
		return v
	})
}

func (m *machine) concat(op *ir.Op) step {
	parts, dim := m.cells(op.Args()), op.IntAttr("dim")
	return m.derive(op, func(first *view) *view {
		sizes := slices.Clone(first.sizes)
		for _, part := range parts[1:] {
			sizes[dim] += part.view.sizes[dim]
		}
		v, start := allocateBytes(op, first.width, sizes), int64(0)
		for _, part := range parts {
			sizes[dim] = part.view.sizes[dim]
			copyElements(op, v.with(start*v.strides[dim], sizes, v.strides), part.view)
			start += sizes[dim]
		}
		return v
	})
}

// eachIndexed visits, in order, the elements of the slices of whole that the tuples in indices name.
func eachIndexed(op *ir.Op, whole, indices *view, t *ir.Type, dims []int64, visit func(n, place int64)) {
	batch, part := sliceShape(whole, indices, dims)
	var n int64
	for tuple := range product(batch) {
		eachPoint(part, func(at []int64) {
			at = slices.Clone(at)
			for i, dim := range dims {
				at[dim] = t.IntValue(indices.get(tuple*int64(len(dims)) + int64(i)))
			}
			visit(n, whole.place(op, at))
			n++
		})
	}
}

// sliceShape returns the sizes of the array of tuples in indices, and of the slice of whole that each names.
func sliceShape(whole, indices *view, dims []int64) (batch, part []int64) {
	part = slices.Clone(whole.sizes)
	for _, dim := range dims {
		part[dim] = 1
	}
	return indices.sizes[:len(indices.sizes)-1], part
}

func (m *machine) scatterSlices(op *ir.Op) step {
	args, t, dims := m.cells(op.Args()), op.Arg(2).Type().Elem(), ir.Ints(op.Attr("scatter_dims"))
	return m.produce(op, func() *view {
		source, v, indices := args[0].view, args[1].view.clone(op), args[2].view
		if batch, part := sliceShape(v, indices, dims); source.count() != product(batch)*product(part) {
			panic(op.Errorf("has a source of the sizes %v for %v slices of the sizes %v", source.sizes, batch, part))
		}
		eachIndexed(op, v, indices, t, dims, func(n, place int64) { v.store(place, source.load(n)) })
		return v
	})
}

func (m *machine) gatherSlices(op *ir.Op) step {
	indices, t, dims := m.cell(op.Arg(1)), op.Arg(1).Type().Elem(), ir.Ints(op.Attr("gather_dims"))
	return m.derive(op, func(source *view) *view {
		batch, part := sliceShape(source, indices.view, dims)
		v := allocateBytes(op, source.width, slices.Concat(batch, part))
		eachIndexed(op, source, indices.view, t, dims, func(n, place int64) { v.store(n, source.load(place)) })
		if op.Result(0).Type().Rank() < len(v.sizes) {
			for _, dim := range slices.Backward(dims) {
				part = slices.Delete(part, int(dim), int(dim)+1)
			}
		}
		sizes := slices.Concat(batch, part)
		return v.with(0, sizes, rowMajor(sizes))
	})
}

func (m *machine) variable(op *ir.Op) *cell {
	global := mlprogram.GlobalOf(op)
	if m.globals[global] == nil {
		var c cell
		if value := global.Attr("value"); value != nil {
			c = constant(global, value)
		} else if t := global.Attr("type").(*ir.Type); t.IsShaped() {
			c.view = allocate(global, t.Elem(), t.Shape())
		}
		m.globals[global] = &c
	}
	return m.globals[global]
}

func (m *machine) loadGlobal(op *ir.Op) step {
	global, result := m.variable(op), m.cell(op.Result(0))
	return func() {
		if *result = *global; result.view != nil {
			result.view.shared = true
		}
	}
}

func (m *machine) storeGlobal(op *ir.Op) step {
	return assign([]*cell{m.variable(op)}, m.cells(op.Args()))
}
