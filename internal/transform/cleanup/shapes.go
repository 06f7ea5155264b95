package cleanup

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// shapePatterns put constant sizes into types. An op whose result gains a size is followed by a cast to the old type,
// which its users then take in.
func shapePatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On(tensor.ExtractSlice, "sharpen-slice", sharpenSlice),
		rewrite.On(memref.SubView, "sharpen-slice", sharpenSlice),
		rewrite.On(tensor.InsertSlice, "sharpen-insertion", sharpenInsertion),
		rewrite.On(tensor.ParallelInsertSlice, "sharpen-insertion", sharpenInsertion),
		rewrite.On(tensor.Empty, "sharpen-allocation", sharpenAllocation),
		rewrite.On(memref.Alloc, "sharpen-allocation", sharpenAllocation),
		rewrite.On(memref.Alloca, "sharpen-allocation", sharpenAllocation),
		rewrite.On(tensor.Pad, "sharpen-pad", sharpenPad),
		rewrite.On(tensor.Cast, "absorb-cast", absorbCast),
		rewrite.On(memref.Cast, "absorb-cast", absorbCast),
	}
}

// sharper returns what v is a cast of, if that knows all that v does. Otherwise it returns v.
func sharper(v *ir.Value) *ir.Value {
	if !v.Op().Is(tensor.Cast, memref.Cast) {
		return v
	}
	from, to := v.Op().Arg(0).Type(), v.Type()
	knows := func(have, want int64) bool { return have == want || want == ir.Dynamic }
	if from.IsUnranked() || to.IsUnranked() || !slices.EqualFunc(from.Shape(), to.Shape(), knows) {
		return v
	}
	if from.IsMemRef() {
		have, start, ok1 := from.Strides()
		want, offset, ok2 := to.Strides()
		if !ok1 || !ok2 || !slices.EqualFunc(have, want, knows) || !knows(start, offset) {
			return v
		}
	}
	return v.Op().Arg(0)
}

// retype gives a result a sharper type, and its users a cast to the old one.
func retype(v *ir.Value, t *ir.Type) {
	if v.Type() == t {
		return
	}
	old, uses := v.Type(), slices.Collect(v.Uses())
	v.SetType(t)
	cast := shaped.CastTo(ir.After(v.Op()), v, old)
	for _, use := range uses {
		use.Set(cast)
	}
}

// folded returns list with the constants that are not negative as static entries.
func folded(list []shaped.Mixed) []shaped.Mixed {
	list = slices.Clone(list)
	for i, m := range list {
		if m.Value != nil && shaped.Of(m.Value).Static >= 0 {
			list[i] = shaped.Of(m.Value)
		}
	}
	return list
}

// foldedSlice returns the slice of op with its constants static, and the shape of the part that it names.
// It reports false if that slice would not be valid, as in code that never runs.
func foldedSlice(op *ir.Op, whole, part *ir.Type) (_ shaped.Slice, shape []int64, ok bool) {
	old := shaped.SliceOf(op)
	s := shaped.Slice{Offsets: folded(old.Offsets), Sizes: folded(old.Sizes), Strides: folded(old.Strides)}
	kept := old.Kept(part.Shape())
	for _, d := range kept {
		shape = append(shape, s.Sizes[d].Static)
	}
	// Where dimensions are dropped, a new size of 1 must not change which.
	return s, shape, s.Check(whole, whole.WithShape(shape...)) == nil && slices.Equal(s.Kept(shape), kept)
}

// covers reports whether a slice is all of v.
func covers(s shaped.Slice, v *ir.Value) bool {
	for d, size := range s.Sizes {
		if s.Offsets[d] != shaped.Static(0) || s.Strides[d] != shaped.Static(1) || !linalg.SameSize(size, v, d) {
			return false
		}
	}
	return true
}

func sharpenSlice(b *ir.Builder, op *ir.Op) bool {
	source, t := sharper(op.Arg(0)), op.Result(0).Type()
	s, shape, ok := foldedSlice(op, source.Type(), t)
	switch {
	case !ok:
		return false
	case len(shape) == len(s.Sizes) && covers(s, source) && (t.IsTensor() || memref.CanCast(source.Type(), t)):
		op.ReplaceWith(shaped.CastTo(b, source, t))
	case source == op.Arg(0) && s.Equal(shaped.SliceOf(op)):
		if put := source.DefinedBy(tensor.InsertSlice); put != nil && put.Arg(0).Type() == t && shaped.SliceOf(put).Equal(s) {
			op.ReplaceWith(put.Arg(0))
			return true
		}
		return false
	case t.IsMemRef():
		op.ReplaceWith(shaped.CastTo(b, memref.NewSubView(b, source, s, shape), t))
	default:
		op.ReplaceWith(shaped.CastTo(b, s.New(b, op.Def, []*ir.Type{t.WithShape(shape...)}, source).Result(0), t))
	}
	return true
}

func sharpenInsertion(b *ir.Builder, op *ir.Op) bool {
	part, whole := op.Arg(0), op.Arg(1)
	if op.Is(tensor.InsertSlice) {
		whole = sharper(whole)
	}
	s, shape, ok := foldedSlice(op, whole.Type(), part.Type())
	if !ok {
		return false
	}
	if known := sharper(part).Type().Shape(); len(shape) == len(s.Sizes) {
		for d, n := range known {
			if shape[d] == ir.Dynamic && n != ir.Dynamic {
				shape[d], s.Sizes[d] = n, shaped.Static(n)
			}
		}
	}
	if op.Is(tensor.InsertSlice) && len(shape) == len(s.Sizes) && covers(s, whole) {
		op.ReplaceWith(shaped.CastTo(b, part, op.Result(0).Type()))
		return true
	}
	t := part.Type().WithShape(shape...)
	if whole == op.Arg(1) && s.Equal(shaped.SliceOf(op)) || s.Check(whole.Type(), t) != nil || !shaped.Compatible(t, sharper(part).Type()) {
		return false
	}
	if op.Is(tensor.InsertSlice) {
		op.ReplaceWith(shaped.CastTo(b, tensor.NewInsertSlice(b, shaped.CastTo(b, sharper(part), t), whole, s), op.Result(0).Type()))
	} else {
		s.New(b, op.Def, nil, shaped.CastTo(ir.Before(op.Parent()), sharper(part), t), whole)
		op.Erase()
	}
	return true
}

func sharpenAllocation(b *ir.Builder, op *ir.Op) bool {
	t := op.Result(0).Type()
	if t.Layout() != nil {
		return false
	}
	shape, sizes := shaped.Split(folded(shaped.Join(t.Shape(), op.Args())))
	if len(sizes) == op.NumArgs() {
		return false
	}
	if op.Is(tensor.Empty) {
		op.SetArgs(sizes...)
	} else {
		op.SetGroups(sizes, nil)
	}
	retype(op.Result(0), t.WithShape(shape...))
	return true
}

func sharpenPad(b *ir.Builder, op *ir.Op) bool {
	source, t := sharper(op.Arg(0)), op.Result(0).Type()
	low, high := tensor.Padding(op)
	before, lows := shaped.Split(folded(low))
	after, highs := shaped.Split(folded(high))
	if op.Attr("nofold") == nil && !slices.ContainsFunc(slices.Concat(before, after), func(n int64) bool { return n != 0 }) {
		op.ReplaceWith(shaped.CastTo(b, source, t))
		return true
	}
	shape := slices.Clone(t.Shape())
	for d, n := range source.Type().Shape() {
		if padded := shaped.Add(n, shaped.Add(before[d], after[d])); !shaped.Agree(padded, shape[d]) {
			return false
		} else if padded != ir.Dynamic {
			shape[d] = padded
		}
	}
	if source == op.Arg(0) && 1+len(lows)+len(highs) == op.NumArgs() && slices.Equal(shape, t.Shape()) {
		return false
	}
	op.SetAttr("static_low", ir.Array(ir.I64, before...)).SetAttr("static_high", ir.Array(ir.I64, after...)).SetGroups([]*ir.Value{source}, lows, highs)
	retype(op.Result(0), t.WithShape(shape...))
	return true
}

// absorbCast lets the users of a cast that forgets something take what it is a cast of.
func absorbCast(_ *ir.Builder, op *ir.Op) (changed bool) {
	source := sharper(op.Result(0))
	if source == op.Result(0) {
		return false
	}
	for use := range op.Result(0).Uses() {
		if s, ok := linalg.AsStructured(use.Op); ok {
			changed = sharpenStructured(s) || changed
		} else if takesAnyShape(use) && shaped.Compatible(source.Type(), resultOr(use.Op, source).Type()) {
			use.Set(source)
			changed = true
		}
	}
	return changed
}

// resultOr returns the result of a cast, and v for any other op.
func resultOr(op *ir.Op, v *ir.Value) *ir.Value {
	if op.Is(tensor.Cast) {
		return op.Result(0)
	}
	return v
}

func takesAnyShape(use *ir.Use) bool {
	op := use.Op
	return op.Is(tensor.Cast, tensor.Dim, tensor.Extract, memref.Dim, memref.Load, memref.Dealloc, vector.TransferRead) ||
		op.Is(memref.Store, vector.TransferWrite) && use.Index == 1 && op.NumResults() == 0 ||
		op.Is(memref.Copy) && shaped.Compatible(sharper(op.Arg(0)).Type(), sharper(op.Arg(1)).Type())
}

// sharpenStructured takes the casts off the operands of a linalg op, and casts those that lack a size which another has.
func sharpenStructured(s *linalg.Structured) bool {
	ranges := slices.Repeat([]int64{ir.Dynamic}, len(s.Iterators))
	for i, m := range s.Maps {
		for j, e := range m.Results {
			size := sharper(s.Op.Arg(i)).Type().Shape()[j]
			if loop, whole := e.AsDim(); whole && !shaped.Agree(size, ranges[loop]) {
				return false
			} else if whole && size != ir.Dynamic {
				ranges[loop] = size
			}
		}
	}
	for i, m := range s.Maps {
		v := sharper(s.Op.Arg(i))
		if t := v.Type(); t.IsTensor() {
			shape := slices.Clone(t.Shape())
			for j, e := range m.Results {
				if loop, whole := e.AsDim(); whole {
					shape[j] = ranges[loop]
				}
			}
			v = shaped.CastTo(ir.Before(s.Op), v, t.WithShape(shape...))
		}
		if s.Op.SetArg(i, v); i >= len(s.Inputs) && v.Type().IsTensor() {
			retype(s.Op.Result(i-len(s.Inputs)), v.Type())
		}
	}
	return true
}
