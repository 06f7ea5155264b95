package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// wholeAttr marks a view that is known to have just the elements of its root.
const wholeAttr = "spvgen.whole"

// Version gives each kernel with rows of dynamic length a copy for when they are whole vectors, which can use
// wide accesses. widthOf gives the elements in one, or 1 for a type that gains nothing. The host chooses at each launch:
//
//	scf.if (n % 4 == 0) { the ops, on views whose rows have 4 * (n / 4) elements } else { the ops }
func Version(root *ir.Op, widthOf func(elem *ir.Type) int64) {
	views := view.NewCache()
	for _, k := range All(root, views) {
		if sizes, width := k.misaligning(widthOf); len(sizes) > 0 && k.Online() == nil {
			k.version(views, sizes, width)
		}
	}
}

// misaligning returns the values that keep the rows of k from being whole vectors, or nil if more than their remainders does.
// They must be multiples of the widest vector.
func (k *Kernel) misaligning(widthOf func(*ir.Type) int64) (values []*ir.Value, widest int64) {
	type length struct {
		linear.Expr
		width int64
	}
	var lengths []length
	for _, a := range k.Accesses() {
		along := slices.IndexFunc(a.Strides, func(stride linear.Expr) bool { return stride.Is(1) })
		width := widthOf(a.Root.Type().Elem())
		if along < 0 || width == 1 || !k.Contiguous(along) || k.Loops[along].Few() > 0 || k.Temporary(a.Root) {
			continue
		}
		// One long row has but one ragged end.
		if rows := slices.DeleteFunc(slices.Clone(a.Strides), linear.Expr.IsConst); len(rows) > 0 {
			for _, row := range append(rows, k.Loops[along].Size) {
				lengths = append(lengths, length{row, width})
			}
		}
	}
	for _, l := range lengths {
		if !l.IsConst() && l.C%l.width != 0 {
			return nil, 0
		}
		for _, t := range l.Terms {
			if t.K%l.width != 0 {
				values, widest = union(values, []*ir.Value{t.V}), max(widest, l.width)
			}
		}
	}
	return values, widest
}

func (k *Kernel) version(views *view.Cache, sizes []*ir.Value, width int64) {
	b := ir.Before(k.Op)
	rests, rounded := sizes[0], map[*ir.Value]linear.Expr{}
	for i, size := range sizes {
		if rounded[size] = linear.Atom(arith.Binary(b, arith.DivSI, size, arith.Idx(b, width))).Scale(width); i > 0 {
			rests = arith.Binary(b, arith.OrI, rests, size)
		}
	}
	for k.spread(views, rounded) {
	}
	whole := arith.Compare(b, arith.EQ, arith.Binary(b, arith.AndI, rests, arith.Idx(b, width-1)), arith.Idx(b, 0))
	k.addVersion(b, whole, views, rounded)
}

// addVersion runs a copy of the kernel where cond holds, with some values in its sizes replaced by equal ones.
func (k *Kernel) addVersion(b *ir.Builder, cond *ir.Value, views *view.Cache, values map[*ir.Value]linear.Expr) {
	choice := scf.NewIf(b, cond, func(b *ir.Builder) []*ir.Value {
		k.cloneOp(b, views, values)
		return nil
	}, func(*ir.Builder) []*ir.Value { return nil })
	// The new views may hide what let the stages merge, at least from a later pass, which has a cache of its own.
	if _, err := Of(choice.Body(0).Last().Prev(), view.NewCache()); err != nil {
		choice.Erase()
		return
	}
	k.Op.MoveBefore(choice.Body(1).Last())
}

// cloneOp returns a copy of the kernel's op, on the operands that [Kernel.viewsWith] gives.
func (k *Kernel) cloneOp(b *ir.Builder, views *view.Cache, values map[*ir.Value]linear.Expr) *ir.Op {
	operands := k.viewsWith(b, views, values)
	clone := b.Clone(k.Op, ir.Mapping{})
	for op := range clone.Walk() {
		if op.Is(linalg.Generic) {
			op.SetArgs(operands.GetAll(op.Args())...)
		}
	}
	return clone
}

// spread gives the replacement of a size to the sizes that must equal it, since one loop runs over both. It reports whether it found any.
func (k *Kernel) spread(views *view.Cache, values map[*ir.Value]linear.Expr) bool {
	known := len(values)
	for _, s := range k.Stages {
		sizes := make([][]*ir.Value, len(s.Iterators))
		for i, m := range s.Maps {
			for d, e := range m.Results {
				size := views.Of(s.Op.Arg(i)).Sizes[d]
				if loop, ok := e.AsDim(); ok && !size.IsConst() && size.Equal(linear.Atom(size.Terms[0].V)) {
					sizes[loop] = append(sizes[loop], size.Terms[0].V)
				}
			}
		}
		for _, equal := range sizes {
			if at := slices.IndexFunc(equal, func(v *ir.Value) bool { return !values[v].IsConst() }); at >= 0 {
				for _, v := range equal {
					values[v] = values[equal[at]]
				}
			}
		}
	}
	return len(values) > known
}

// viewsWith returns each memref operand anew, with some values in its sizes and strides replaced.
// It has its own copy of each temporary, so that the buffer is still private to one kernel.
func (k *Kernel) viewsWith(b *ir.Builder, views *view.Cache, values map[*ir.Value]linear.Expr) ir.Mapping {
	operands, private := ir.Mapping{}, ir.Mapping{}
	for _, a := range k.Accesses() {
		if private[a.Root] == nil && k.Temporary(a.Root) {
			private[a.Root] = b.Clone(a.Root.Op(), ir.Mapping{}).Result(0)
		}
	}
	for _, s := range k.Stages {
		for _, operand := range s.Op.Args() {
			if !operand.Type().IsMemRef() || operands[operand] != nil {
				continue
			}
			v := views.Of(operand).With(values)
			if private[v.Root] != nil {
				v.Root = private[v.Root]
			}
			if operands[operand] = v.Emit(b, operand.Type()); isWholeRoot(operand) {
				operands[operand].Op().SetAttr(wholeAttr, ir.UnitAttr{})
			}
		}
	}
	return operands
}
