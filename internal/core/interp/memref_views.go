package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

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
