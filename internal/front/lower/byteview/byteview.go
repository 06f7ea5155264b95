// Package byteview removes memref.view, since a buffer on a device has one element type.
//
// The views of an allocation that share no byte become allocations of their own. Those that may share some, or that
// show an argument, see one buffer of cells. Those have the type of all the views if they agree, and are
// otherwise integers, of which a wider element takes several.
package byteview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// window is the result of a memref.view, and its place in the buffer of bytes.
type window struct {
	*ir.Value
	start, bytes linear.Expr
}

// cluster is some windows that may overlap, and the bytes from lo up to hi that they lie in.
type cluster struct {
	windows []window
	lo, hi  int64
}

// Lower replaces every memref.view under root. The linalg ops must be generics.
func Lower(root *ir.Op) {
	for fn := range root.Walk() {
		if fn.Is(funcs.Func) {
			lowerFunction(fn)
		}
	}
}

func lowerFunction(fn *ir.Op) {
	var buffers []*ir.Value
	windows, bufferOf := map[*ir.Value]window{}, map[*ir.Value]*ir.Value{}
	var all []window
	for op := range fn.Walk() {
		if !op.Is(memref.View) {
			continue
		}
		w, buffer := measure(op), view.Root(op.Arg(0))
		if outer, nested := windows[buffer]; nested {
			w.start, buffer = w.start.Add(outer.start), bufferOf[buffer]
		}
		if windows[w.Value], bufferOf[w.Value], all = w, buffer, append(all, w); !slices.Contains(buffers, buffer) {
			buffers = append(buffers, buffer)
		}
	}
	if all == nil {
		return
	}
	views := view.NewCache()
	for op := range fn.Walk() {
		if op.Is(memref.Dim, memref.ExtractStridedMetadata, memref.Dealloc) {
			if root := view.Root(op.Arg(0)); bufferOf[root] != nil || slices.Contains(buffers, root) {
				forget(views, op)
			}
		}
	}
	used, carried := map[*ir.Value][]window{}, false
	for _, w := range all {
		if accesses(w.Value) != nil {
			used[bufferOf[w.Value]] = append(used[bufferOf[w.Value]], w)
		}
	}
	for _, buffer := range buffers {
		for _, c := range clusters(used[buffer]) {
			for _, w := range c.windows {
				carried = (!isDivisible(buffer) || !c.isOneView()) && carryOffsets(w.Value) || carried
			}
		}
	}
	if carried {
		lowerFunction(fn) // there are new views
		return
	}
	for _, buffer := range buffers {
		if used[buffer] != nil {
			lowerBuffer(views, buffer, used[buffer])
		}
	}
	rewrite.RemoveDead(fn)
}

// measure returns the window that op gives in its operand, having asserted that it lies inside.
func measure(op *ir.Op) window {
	b, t := ir.Before(op), op.Result(0).Type()
	if size := t.Elem().Bytes(); !arith.Computable(t) || t.Elem().IsShaped() || size&(size-1) != 0 {
		panic(op.Errorf("cannot see bytes as elements of %v", t.Elem()))
	}
	w := window{op.Result(0), linear.Of(op.Arg(1)), linear.Const(int64(t.Elem().Bytes()))}
	room := memref.Size(b, op.Arg(0), 0)
	inside := arith.Compare(b, arith.ULE, op.Arg(1), room)
	require := func(e linear.Expr, most *ir.Value) {
		inside = arith.Binary(b, arith.AndI, inside, arith.Compare(b, arith.ULE, e.Emit(b), most))
	}
	// Each factor is bounded, so that no product wraps.
	for _, size := range view.Sizes(b, w.Value) {
		require(size, arith.Idx(b, linear.MaxSize))
		w.bytes = linear.Mul(b, w.bytes, size)
		require(w.bytes, arith.Idx(b, linear.MaxSize))
	}
	require(w.start.Add(w.bytes), room)
	cf.NewAssert(b, inside, fmt.Sprintf("the view %v does not lie inside its buffer of bytes", t))
	return w
}

// forget answers, or drops, an op that needs a buffer but none of its elements.
func forget(views *view.Cache, op *ir.Op) {
	switch op.Def {
	case memref.Dealloc:
		op.Erase()
	case memref.ExtractStridedMetadata:
		views.ResolveMetadata(op)
	default:
		sizes := views.Of(op.Arg(0)).Sizes
		if dim, ok := op.Arg(1).ConstantInt(); ok && dim >= 0 && dim < int64(len(sizes)) && view.Root(op.Arg(0)).Op() != nil {
			op.Result(0).ReplaceUses(sizes[dim].Emit(ir.Before(op)))
		}
	}
}

// accesses returns the uses of a memref, and of its views with the same elements, that may reach those.
func accesses(v *ir.Value) (uses []*ir.Use) {
	for use := range v.Uses() {
		switch op := use.Op; {
		case op.Is(memref.View), op.Is(memref.Dim) && (op.Unused() || !view.Root(v).Op().Is(memref.View)):
		case op.Has(ir.ViewLike) && use.Index == 0:
			uses = append(uses, accesses(op.Result(0))...)
		default:
			uses = append(uses, use)
		}
	}
	return uses
}

// isDivisible reports whether a buffer is an allocation that only its views reach.
func isDivisible(buffer *ir.Value) bool {
	return buffer.Op().Is(memref.Alloc, memref.Alloca) && buffer.Type().Layout() == nil && accesses(buffer) == nil
}

// isOneView reports whether the windows of c all have one static type and place.
func (c cluster) isOneView() bool {
	first := c.windows[0]
	return first.Type().IsStatic() && first.start.IsConst() &&
		!slices.ContainsFunc(c.windows, func(w window) bool { return w.Type() != first.Type() || !w.start.Equal(first.start) })
}

func lowerBuffer(views *view.Cache, buffer *ir.Value, windows []window) {
	op := buffer.Op()
	isArgument := op == nil && buffer.Block().Parent().Is(funcs.Func)
	isConstant := op.Is(memref.GetGlobal) && memref.GlobalOf(op).Attr("constant") != nil
	switch {
	case isDivisible(buffer):
		for _, c := range clusters(windows) {
			allocate(views, buffer, c)
		}
	// Memory that has another name, or that is also used as bytes, must stay bytes.
	case accesses(buffer) != nil || buffer.Type().Layout() != nil || !isArgument && !isConstant:
		cells{views, views.Flat(buffer), 0}.replace(windows)
	default:
		flat := views.Flat(buffer)
		cell := cellType(windows, 0, max(flat.Type().NumElements(), 0))
		if cell != ir.I8 {
			b := linear.AfterDefinition(flat)
			count := linear.FloorDiv(b, linear.Atom(memref.Size(b, flat, 0)), linear.Const(int64(cell.Bytes())))
			t, sizes := flatType(b, flat, cell, count)
			flat = b.Value(memref.View, t, append([]*ir.Value{flat, arith.Idx(b, 0)}, sizes...)...)
		}
		cells{views, flat, 0}.replace(windows)
	}
}

// flatType returns the type of count cells in the memory space of like, and its dynamic sizes.
func flatType(b *ir.Builder, like *ir.Value, cell *ir.Type, count linear.Expr) (*ir.Type, []*ir.Value) {
	if t := like.Type().WithElem(cell); count.IsConst() {
		return t.WithShape(max(count.C, 0)), nil
	}
	return like.Type().WithElem(cell).WithShape(ir.Dynamic), []*ir.Value{arith.Binary(b, arith.MaxSI, count.Emit(b), arith.Idx(b, 0))}
}

func clusters(windows []window) (all []cluster) {
	var singles []cluster
	for _, w := range windows {
		start, bytes := w.start.Bounds(), w.bytes.Bounds()
		c := cluster{[]window{w}, min(max(start.Lo, 0), linear.MaxSize), min(start.Hi, linear.MaxSize) + min(bytes.Hi, linear.MaxSize)}
		if !w.start.IsConst() {
			c.lo &^= 7 // a whole number of any cells
		}
		singles = append(singles, c)
	}
	slices.SortStableFunc(singles, func(c, d cluster) int { return cmp.Compare(c.lo, d.lo) })
	for _, c := range singles {
		if last := len(all) - 1; last >= 0 && c.lo < all[last].hi {
			all[last].windows, all[last].hi = append(all[last].windows, c.windows...), max(all[last].hi, c.hi)
		} else {
			all = append(all, c)
		}
	}
	return all
}

// maxGuess is the most bytes that are allocated because a cluster may reach them, where the size of its buffer is dynamic.
const maxGuess = 16 << 10

// allocate gives a cluster memory of its own, beside the allocation that it was in.
func allocate(views *view.Cache, buffer *ir.Value, c cluster) {
	b := ir.Before(buffer.Op())
	fresh := func(t *ir.Type, sizes []*ir.Value) *ir.Value {
		return b.NewGrouped(buffer.Op().Def, []*ir.Type{t}, sizes, nil).Result(0)
	}
	if c.isOneView() {
		own := fresh(c.windows[0].Type(), nil)
		for _, w := range c.windows {
			w.ReplaceUses(own)
		}
		return
	}
	end := linear.Product(b, view.Sizes(b, buffer))
	exact := !slices.ContainsFunc(c.windows, func(w window) bool { return !w.start.IsConst() || !w.bytes.IsConst() })
	if end.IsConst() && c.hi < end.C || !end.IsConst() && (exact || c.hi-c.lo <= maxGuess) {
		end = linear.Const(c.hi)
	}
	cell := cellType(c.windows, c.lo, 0)
	cells{views, fresh(flatType(b, buffer, cell, linear.FloorDiv(b, end.Plus(-c.lo), linear.Const(int64(cell.Bytes()))))), c.lo}.replace(c.windows)
}

// cellType returns the widest type whose size divides the elements of windows, their known distances from origin, and total.
func cellType(windows []window, origin, total int64) *ir.Type {
	size, elem := total, windows[0].Type().Elem()
	for _, w := range windows {
		if size = linear.GCD(size, int64(w.Type().Elem().Bytes())); w.start.Step()%size == 0 {
			size = linear.GCD(size, w.start.C-origin)
		}
		if w.Type().Elem() != elem {
			elem = nil
		}
	}
	// An atomic, or a matrix load, works only on a buffer of its own type.
	for _, w := range windows {
		if elem == nil && slices.ContainsFunc(accesses(w.Value), needsOwnType) {
			elem = w.Type().Elem()
		}
	}
	if elem != nil && int64(elem.Bytes()) == size {
		return elem
	}
	return ir.IntType(8*int(size), ir.Signless)
}

func needsOwnType(use *ir.Use) bool {
	return use.Op.Has(ir.Indexed) && !use.Op.Is(memref.Load, memref.Store, memref.Prefetch)
}
