package limits

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Alone is what an application must look after when it dispatches a kernel by itself.
type Alone struct {
	// Trips, computed on the host, must not exceed Budget. It is nil if the target has no loop budget, or if nothing bounds the trips.
	Trips  *ir.Value
	Budget int64
	// Notes has what can go wrong unseen.
	Notes []string
}

// FitAlone is [Fit] for a launch that has no runtime round it: no status buffer, no second launch, no copies and no padding.
// If size is not zero, it is that of a workgroup.
func FitAlone(l launch.Launch, t *target.Target, size [3]int) (a Alone) {
	if size != [3]int{} {
		resize(l, size)
	}
	fitWorkgroup(l, t)
	fitSubgroups(l, t)
	assertMatrixStarts(l)
	sizeSharedArrays(l, t)
	placePrivateArrays(l, false)
	guardAccesses(l, t)
	guardAsserts(l, func(op *ir.Op) *ir.Value {
		if note := fmt.Sprintf("%v: a shader cannot report this failure, and its results are then undefined: %s", op.Loc, op.StringAttr("msg")); !slices.Contains(a.Notes, note) {
			a.Notes = append(a.Notes, note)
		}
		return arith.Int(l.Start().Builder, ir.I32, 1)
	})
	limitTexelViews(l, t)
	for _, b := range buffersOf(l) {
		if b.has(func(op *ir.Op) bool { return !isTexel(op) }) { // it has but one binding
			b.dropTexelView()
		}
		b.keepLoadsInside(l)
	}
	flattenBranches(l)
	if t.LoopBudget == 0 {
		return a
	}
	a.Trips, a.Budget = counter{l, t}.inside(l.Op), usableBudget(t)
	if paddingStrays(l, t) && !dismissPadding(l, t) || a.Trips == nil || retries(l, t) {
		a.Notes = append(a.Notes, fmt.Sprintf("its loops have no known bound, and lavapipe 22 silently ends them after %d iterations in all", t.LoopBudget))
	}
	return a
}

// keepLoadsInside splits each wide load that may reach past the end of b into words, and clamps their addresses.
// A robust driver may give zeros for all of a load that is partly outside.
func (b *buffer) keepLoadsInside(l launch.Launch) {
	perWord := int64(max(4/b.elem().Bytes(), 1))
	var length, last *ir.Value
	for _, a := range b.accesses {
		op := a.Op
		if !op.Is(vector.Load) || isTexel(op) {
			continue
		}
		if length == nil {
			length = l.Host().Len(b.root)
		}
		t := op.Result(0).Type()
		n := t.NumElements()
		if n <= perWord || isMultiple(length, n) || linear.Of(length).Sub(linear.Of(a.Index())).Bounds().Lo >= n {
			continue
		}
		if host := l.Host(); last == nil {
			last = host.Mul(host.Div(host.Max(host.Sub(length, host.Const(1)), host.Const(0)), host.Const(perWord)), host.Const(perWord))
		}
		m := launch.Math{Builder: ir.Before(op)}
		var elements []*ir.Value
		for i := int64(0); i < n; i += perWord {
			at := a.Index()
			if i > 0 {
				at = arith.Binary(m.Builder, arith.MinUI, m.Add(at, m.Const(i)), last)
			}
			if perWord == 1 {
				elements = append(elements, memref.NewLoad(m.Builder, op.Arg(0), at))
			} else {
				word := vector.NewLoad(m.Builder, ir.VectorType(t.Elem(), perWord), op.Arg(0), at)
				word.Op().SetAttr("alignment", ir.IntAttr(ir.I64, min(op.IntAttr("alignment"), 4)))
				for j := range perWord {
					elements = append(elements, vector.NewExtract(m.Builder, word, int(j)))
				}
			}
		}
		op.ReplaceWith(vector.NewFromElements(m.Builder, elements...))
	}
}

// isMultiple reports whether a product of sizes is a multiple of n, which is a power of two.
func isMultiple(v *ir.Value, n int64) bool {
	if product := v.DefinedBy(arith.MulI); product != nil && (isMultiple(product.Arg(0), n) || isMultiple(product.Arg(1), n)) {
		return true
	}
	return linear.Of(v).MultipleOf(n)
}

// AcceptAnyGrid makes l number its workgroups in a row, so that any grid with enough of them will do. The spare ones do
// nothing, and so do all unless the conditions hold. It gives l a grid that fits t.
func AcceptAnyGrid(l launch.Launch, t *target.Target, conditions []*ir.Value) {
	host, total := l.Host(), count(l, l.Grid())
	for _, holds := range conditions {
		total = arith.Choose(host.Builder, holds, total, host.Const(0))
	}
	id := regrid(l, folded(l, t), func(m launch.Math) *ir.Value { return m.Linear(l.BlockIDs(), l.SizeArgs()[:3]) })
	dismissSpare(l, t, id.Op().Next(), id, total)
}
