package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// locator returns where in a buffer or tensor an element of a vector is, and whether it is accessed at all.
type locator func(b *ir.Builder, at point) (point, condition)

// locate describes the accesses of a load or store. outer is the mask of a vector.mask around it, or nil.
func (l *lowering) locate(b *ir.Builder, op *ir.Op, base, outer *ir.Value) locator {
	if holdsVectors(base) {
		panic(op.Errorf("is not supported on %v unless that is allocated here", base.Type()))
	}
	group := "indices"
	if op.Is(vector.Gather, vector.Scatter) {
		group = "offsets"
	}
	// A buffer of vectors has gained their dimensions.
	start := make(point, base.Type().Rank())
	copy(start, linear.OfAll(op.Group(group)))
	switch op.Def {
	case vector.TransferRead, vector.TransferWrite:
		return l.locateTransfer(b, op, base, start, outer)
	case vector.Load, vector.Store, memref.Load, memref.Store:
		return func(_ *ir.Builder, at point) (point, condition) { return shifted(start, at), condition{} }
	}
	mask := op.Group("mask")[0]
	return func(b *ir.Builder, at point) (point, condition) {
		offset := at
		switch op.Def {
		case vector.Gather, vector.Scatter:
			offset = point{linear.Atom(arith.AsIndex(b, l.read(b, op.Group("indices")[0], at)))}
		case vector.ExpandLoad, vector.CompressStore:
			lead, last := splitLast(at)
			offset = append(lead, l.countBefore(b, mask, lead, last))
		}
		return shifted(start, offset), l.maskAt(b, mask, at).and(b, l.maskAt(b, outer, at))
	}
}

// countBefore returns how many of the first n elements in one row of a mask are true.
func (l *lowering) countBefore(b *ir.Builder, mask *ir.Value, row point, n linear.Expr) linear.Expr {
	zero := arith.Idx(b, 0)
	return linear.Atom(l.accumulate(b, mask.Type().Shape()[len(row):], zero, func(b *ir.Builder, i point, sum *ir.Value) *ir.Value {
		counts := less(b, i[0], n).and(b, l.maskAt(b, mask, slices.Concat(row, i)))
		return counts.choose(b, arith.Binary(b, arith.AddI, sum, arith.Idx(b, 1)), sum)
	}))
}

func (l *lowering) locateTransfer(b *ir.Builder, op *ir.Op, base *ir.Value, start point, mask *ir.Value) locator {
	t := vector.TransferOf(op)
	if own := op.Group("mask"); len(own) > 0 {
		mask = own[0]
	}
	sizes := make(point, len(t.Dims))
	for i, d := range t.Dims {
		if !t.InBounds[i] {
			sizes[i] = linear.Atom(shaped.SizeOf(b, base, d))
		}
	}
	return func(b *ir.Builder, at point) (point, condition) {
		place, active := shifted(start, at[len(t.Dims):]), l.maskAt(b, mask, inMask(op, at))
		for i, d := range t.Dims {
			if d != vector.Repeated {
				place[d] = place[d].Add(at[i])
			}
			if !t.InBounds[i] {
				active = active.and(b, within(b, place[d], sizes[i]))
			}
		}
		return place, active
	}
}

// inMask returns the position in op's mask for an element of its vector.
func inMask(op *ir.Op, at point) point {
	if !op.Is(vector.TransferRead, vector.TransferWrite) {
		return at
	}
	dims := vector.TransferOf(op).MaskDims()
	return shifted(make(point, max(len(dims), 1)), perm.Pick(at, dims))
}

func (l *lowering) loaded(b *ir.Builder, op *ir.Op, mask *ir.Value) element {
	base := op.Arg(0)
	locate := l.locate(b, op, base, mask)
	load := func(b *ir.Builder, at, place point, active condition, loaded []*ir.Value) []*ir.Value {
		return append(loaded, active.either(b, func(b *ir.Builder) *ir.Value {
			if base.Type().IsTensor() {
				return tensor.NewExtract(b, base, linear.EmitAll(b, place)...)
			}
			return memref.NewLoad(b, base, linear.EmitAll(b, place)...)
		}, func(b *ir.Builder) *ir.Value {
			if !op.Is(vector.TransferRead) {
				return l.read(b, op.Group("pass_thru")[0], at)
			}
			padding := op.Group("padding")[0]
			return l.read(b, padding, at[len(at)-padding.Type().Rank():])
		}))
	}
	known := map[int64]*ir.Value{}
	for _, run := range l.runs(op, op.Result(0).Type()) {
		for i, v := range inRun(b, run, locate, nil, load) {
			known[distinct(op, run[i])] = v
		}
	}
	return func(b *ir.Builder, at point) *ir.Value {
		var value *ir.Value
		if len(known) > 0 {
			value = known[distinct(op, at)]
		} else {
			value = inRun(b, []point{at}, locate, nil, load)[0]
		}
		if mask == nil || op.Parent().NumArgs() == 1 {
			return value
		}
		return l.maskAt(b, mask, inMask(op, at)).choose(b, value, l.read(b, op.Parent().Arg(1), at))
	}
}

func (l *lowering) write(b *ir.Builder, op *ir.Op, mask *ir.Value) {
	value, base := op.Arg(0), op.Arg(1)
	if !op.Is(memref.Store) {
		value, base = op.Group("valueToStore")[0], op.Group("base")[0]
	}
	locate := l.locate(b, op, base, mask)
	var tensors []*ir.Value
	if base.Type().IsTensor() {
		tensors = []*ir.Value{base}
	}
	store := func(b *ir.Builder, at, place point, active condition, tensors []*ir.Value) []*ir.Value {
		return active.guard(b, func(b *ir.Builder) []*ir.Value {
			scalar, indices := l.read(b, value, at), linear.EmitAll(b, place)
			if len(tensors) == 0 {
				return memref.NewStore(b, scalar, base, indices...).Results()
			}
			return []*ir.Value{tensor.NewInsert(b, scalar, tensors[0], indices...)}
		}, keep(tensors))
	}
	runs := l.runs(op, value.Type())
	for _, run := range runs {
		tensors = inRun(b, run, locate, tensors, store)
	}
	if runs == nil {
		tensors = l.repeat(b, value.Type().Shape(), tensors, func(b *ir.Builder, at point, tensors []*ir.Value) []*ir.Value {
			return inRun(b, []point{at}, locate, tensors, store)
		})
	}
	for i, result := range op.Results() {
		result.ReplaceUses(tensors[i])
	}
}
