package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		vector.Load:          (*machine).vectorLoad,
		vector.MaskedLoad:    (*machine).vectorLoad,
		vector.ExpandLoad:    (*machine).vectorLoad,
		vector.Gather:        (*machine).vectorLoad,
		vector.TransferRead:  (*machine).vectorLoad,
		vector.Store:         (*machine).vectorStore,
		vector.MaskedStore:   (*machine).vectorStore,
		vector.CompressStore: (*machine).vectorStore,
		vector.Scatter:       (*machine).vectorStore,
		vector.TransferWrite: (*machine).vectorStore,
		vector.TypeCast:      (*machine).typeCast,
	})
}

// typeCast keeps the view: a memref of vectors is held with the vector's dimensions after its own.
func (m *machine) typeCast(op *ir.Op) step { return assign(m.cells(op.Results()), m.cells(op.Args())) }

// locator returns the place in v of one element of the vector that an op moves, and whether the element is moved at all.
type locator func(v *view, at []int64) (place int64, active bool)

// origin returns a function that gives, in a new slice, the indices in v at which op starts.
func (m *machine) origin(op *ir.Op) func(v *view) []int64 {
	var given func() []int64
	switch op.Def {
	case affine.Load, affine.Store, affine.VectorLoad, affine.VectorStore:
		given = m.evaluate(affine.Applied(op))
	case vector.Gather, vector.Scatter:
		given = m.indices(op.Group("offsets"))
	default:
		given = m.indices(op.Group("indices"))
	}
	return func(v *view) []int64 {
		at := make([]int64, len(v.sizes))
		copy(at, given())
		return at
	}
}

// placeInRow is view.place, except that the last index may run on into the following rows of the buffer.
func placeInRow(op *ir.Op, v *view, at []int64) int64 {
	if len(at) == 0 {
		return v.place(op, at)
	}
	last := len(at) - 1
	along := at[last] * v.strides[last]
	at[last] = 0
	place := v.place(op, at) + along
	v.checkPlaces(op, place, place)
	return place
}

// unmasked reports whether op moves every element. The loads and stores of other dialects do.
func unmasked(op *ir.Op) bool {
	return op.Is(vector.Load, vector.Store) || op.Def.Dialect() != "vector"
}

func (m *machine) locate(op *ir.Op) locator {
	origin := m.origin(op)
	switch {
	case op.Is(vector.TransferRead, vector.TransferWrite):
		return m.locateTransfer(op)
	case unmasked(op):
		return func(v *view, at []int64) (int64, bool) { return placeInRow(op, v, shift(origin(v), at)), true }
	}
	mask, outer := m.cell(op.Group("mask")[0]), m.outerMask(op)
	offset := func(at []int64) []int64 { return at }
	switch op.Def {
	case vector.Gather, vector.Scatter:
		indices, t := m.cell(op.Group("indices")[0]), op.Group("indices")[0].Type().Elem()
		offset = func(at []int64) []int64 { return []int64{t.IntValue(indices.element(at))} }
	case vector.ExpandLoad, vector.CompressStore:
		offset = func(at []int64) []int64 {
			lead, count := slices.Clip(at[:len(at)-1]), int64(0)
			for i := range at[len(lead)] {
				count += int64(mask.element(append(lead, i)))
			}
			return append(lead, count)
		}
	}
	return func(v *view, at []int64) (int64, bool) {
		if mask.element(at)&outer.element(at) == 0 {
			return 0, false
		}
		return placeInRow(op, v, shift(origin(v), offset(at))), true
	}
}

func (m *machine) locateTransfer(op *ir.Op) locator {
	t, origin, mask := vector.TransferOf(op), m.origin(op), m.outerMask(op)
	if own := op.Group("mask"); len(own) > 0 {
		mask = m.cell(own[0])
	}
	maskDims := t.MaskDims()
	return func(v *view, at []int64) (int64, bool) {
		indices, active := shift(origin(v), at[len(t.Dims):]), mask.element(perm.Pick(at, maskDims)) != 0
		for i, d := range t.Dims {
			if d != vector.Repeated {
				indices[d] += at[i]
				active = active && (t.InBounds[i] || 0 <= indices[d] && indices[d] < v.sizes[d])
			}
		}
		if !active {
			return 0, false
		}
		return v.place(op, indices), true
	}
}

// skipped returns the function that gives the elements which a load does not read.
func (m *machine) skipped(op *ir.Op) func(at []int64) uint64 {
	var own *ir.Value
	inMask := func(at []int64) []int64 { return at }
	switch {
	case unmasked(op):
		return nil
	case op.Is(vector.TransferRead):
		own = op.Group("padding")[0]
		inMask = func(at []int64) []int64 { return perm.Pick(at, vector.TransferOf(op).MaskDims()) }
	default:
		own = op.Group("pass_thru")[0]
	}
	padding, mask := m.cell(own), m.outerMask(op)
	return func(at []int64) uint64 {
		if mask.element(inMask(at)) == 0 && op.Parent().NumArgs() > 1 {
			return m.cell(op.Parent().Arg(1)).element(at)
		}
		return padding.element(at[len(at)-own.Type().Rank():])
	}
}

func (m *machine) vectorLoad(op *ir.Op) step {
	if op.Is(vector.Load) && isWide(op, op.Result(0), op.Arg(0)) {
		return m.wideLoad(op)
	}
	base, locate, skipped := m.cell(op.Arg(0)), m.locate(op), m.skipped(op)
	return m.tabulate(op.Result(0), func(at []int64) uint64 {
		if place, active := locate(base.view, at); active {
			return base.view.get(place)
		}
		return skipped(at)
	})
}

func (m *machine) vectorStore(op *ir.Op) step {
	if op.Is(vector.Store) && isWide(op, op.Arg(0), op.Arg(1)) {
		return m.wideStore(op)
	}
	stored, target := op.Arg(0), op.Arg(1)
	if !stored.Type().IsVector() {
		stored, target = op.Group("valueToStore")[0], op.Arg(0)
	}
	value, base, results, locate := m.cell(stored), m.cell(target), m.cells(op.Results()), m.locate(op)
	return func() {
		v := base.view
		for _, result := range results {
			v = v.own(op)
			result.view = v
		}
		v.checkWritable(op)
		eachPoint(value.view.sizes, func(at []int64) {
			if place, active := locate(v, at); active {
				v.set(place, value.element(at))
			}
		})
	}
}
