package view

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// maxPairs bounds the work of one query. Past it the answer is yes.
const maxPairs = 1 << 12

// MayOverlap reports whether two memrefs may lie in the same buffer, at a place where both can be used.
// The arguments of a function are taken not to overlap.
//
// It follows the two together through selects, branches and loops, so it knows that buffers which a loop swaps stay apart.
func MayOverlap(x, y *ir.Value) bool {
	if x.Type().Elem() != y.Type().Elem() {
		return Base(x) == Base(y)
	}
	s := overlapSearch{}
	return s.meet(x, y)
}

// overlapSearch holds the pairs that have been looked at.
type overlapSearch map[[2]*ir.Value]bool

func (s overlapSearch) meet(x, y *ir.Value) bool {
	if x, y = Base(x), Base(y); x == y {
		return true
	}
	if !isChosen(x) && !isChosen(y) {
		return x.Op().Is(memref.GetGlobal) && y.Op().Is(memref.GetGlobal) && x.Op().Attr("name") == y.Op().Attr("name")
	}
	if s[[2]*ir.Value{x, y}] {
		return false
	}
	if s[[2]*ir.Value{x, y}] = true; len(s) > maxPairs {
		return true
	}
	if chosenTogether(x, y) {
		xs, ys := Choices(x), Choices(y)
		return xs == nil || !slices.EqualFunc(xs, ys, func(x, y *ir.Value) bool { return !s.meet(x, y) })
	}
	// Only the later one is traced back: the earlier is the same all along that way.
	if precedes(x, y) {
		x, y = y, x
	}
	switch {
	case x.Op().Is(memref.Alloc, memref.Alloca) && precedes(y, x):
		return false
	case !isChosen(x):
		x, y = y, x
	case isChosen(y) && !precedes(y, x):
		return true
	}
	xs := Choices(x)
	return xs == nil || slices.ContainsFunc(xs, func(x *ir.Value) bool { return s.meet(x, y) })
}

// Base is [Root], but also looks through the views that count as roots, and those of tensors.
func Base(v *ir.Value) *ir.Value {
	for IsView(v) {
		v = v.Op().Arg(0)
	}
	return v
}

// isChosen reports whether a base stands for other buffers, among which the program chooses as it runs.
func isChosen(v *ir.Value) bool {
	if op := v.Op(); op != nil {
		takesMemRef := slices.ContainsFunc(ir.TypesOf(op.Args()), (*ir.Type).IsMemRef)
		return len(op.Regions()) > 0 || op.Is(arith.Select, funcs.Call, memref.Load) && takesMemRef
	}
	// Of the ops that have no results, only functions and launches give memrefs to their entry blocks.
	return v.Block().Parent().NumResults() > 0 || v.Block() != v.Block().Region().Blocks()[0] || v.Block().Parent().Is(scf.While)
}

// Choices returns the values that v may be, in an order that depends only on where it is defined, or nil if they are unknown.
func Choices(v *ir.Value) (values []*ir.Value) {
	if v.Op().Is(arith.Select) {
		return v.Op().Args()[1:]
	}
	for _, feed := range scf.SlotOf(v).Feeds {
		values = append(values, feed.Value())
	}
	return values
}

// chosenTogether reports whether x and y always take the same position among their choices.
func chosenTogether(x, y *ir.Value) bool {
	branches := x.Op().Is(arith.Select, scf.If) && y.Op().Is(arith.Select, scf.If)
	return x.Op() == y.Op() && x.Block() == y.Block() || branches && x.Op().Arg(0) == y.Op().Arg(0)
}

// precedes reports whether x can be used where y is defined.
func precedes(x, y *ir.Value) bool {
	if x.Block() == y.Block() && y.Op() == nil {
		return false
	}
	later := x.Block().Ancestor(cmp.Or(y.Op(), y.Block().Parent()))
	return later != nil && (x.Op() == nil || x.Op().Before(later))
}

// Disjoint reports whether two views are known to share no element, should they be of one buffer.
func (v View) Disjoint(w View) bool {
	if v.Root != w.Root && (v.Root.Op().Is(memref.View) || w.Root.Op().Is(memref.View)) {
		return false // they count from different bytes
	}
	return v.below(w) || w.below(v) || v.interleaves(w)
}

// interleaves reports whether the addresses of the views leave different remainders, as those of the two parts of complex numbers do.
func (v View) interleaves(w View) bool {
	gap := w.Offset.Sub(v.Offset)
	period := gap.Step()
	for _, stride := range slices.Concat(v.Strides, w.Strides) {
		period = linear.GCD(period, stride.Factor())
	}
	// Only a power of two still divides a product that wraps.
	period &= -period
	return period > 1 && gap.C%period != 0
}

func (v View) below(w View) bool {
	gap := w.Offset.Sub(v.Offset)
	for d, size := range v.Sizes {
		if !v.Strides[d].IsConst() || v.Strides[d].C < 0 {
			return false
		}
		gap = gap.Sub(size.Plus(-1).Scale(v.Strides[d].C))
	}
	backwards := func(stride linear.Expr) bool { return !stride.Bounds().NonNegative() }
	return gap.Bounds().Lo > 0 && !slices.ContainsFunc(w.Strides, backwards)
}

// Repeats reports whether the static strides of a memref type let two indices name one element.
// Strides that interleave without ever meeting count too.
func Repeats(t *ir.Type) bool {
	if t.Layout() == nil || t.NumElements() == 0 {
		return false
	}
	type dimension struct{ size, stride int64 }
	var dims []dimension
	strides, _, _ := t.Strides()
	for d, stride := range strides {
		if size := t.Shape()[d]; size != 1 && stride != ir.Dynamic {
			dims = append(dims, dimension{max(size, 2), max(stride, -stride)})
		}
	}
	slices.SortFunc(dims, func(d, e dimension) int { return cmp.Compare(d.stride, e.stride) })
	reach := int64(0)
	for _, d := range dims {
		if d.stride <= reach {
			return true
		}
		reach += (d.size - 1) * d.stride
	}
	return false
}

// Injective reports whether different indices of a view name different elements.
func Injective(v *ir.Value) bool {
	for op := v.Op(); v.Type().Layout() != nil; op = v.Op() {
		steps := op.Is(memref.SubView) && !slices.ContainsFunc(ir.Ints(op.Attr("static_strides")), func(n int64) bool { return n <= 0 })
		if !steps && !op.Is(memref.Cast, memref.CollapseShape, memref.ExpandShape, memref.Transpose) {
			return false
		}
		v = op.Arg(0)
	}
	return true
}
