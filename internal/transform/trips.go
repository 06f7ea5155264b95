package transform

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// An op that leaves a loop runs even if the loop has no trips. So one that may fail leaves only a loop that is known to run.

// Runs reports whether a loop is known to have a trip.
func Runs(loop *ir.Op) bool {
	switch loop.Def {
	case scf.For:
		lo, hi := shaped.Of(loop.Arg(0)), shaped.Of(loop.Arg(1))
		return isGuarded(loop) || below(lo, hi) && (loop.Attr("unsignedCmp") == nil || linalg.Bounds(lo).NonNegative())
	case scf.Forall:
		lo, hi, _ := scf.ForallBounds(loop)
		return slices.EqualFunc(lo, hi, below)
	case scf.Parallel:
		return slices.EqualFunc(loop.Group("lowerBound"), loop.Group("upperBound"), func(lo, hi *ir.Value) bool { return below(shaped.Of(lo), shaped.Of(hi)) })
	case affine.For, affine.Parallel:
		return !slices.ContainsFunc(affine.Ranges(loop), func(r affine.Range) bool {
			ends := slices.Concat(r.Lower.Exprs, r.Upper.Exprs)
			return len(ends) != 2 || ends[0].Kind != ir.AffineConst || ends[1].Kind != ir.AffineConst || ends[0].N >= ends[1].N
		})
	}
	return false
}

func below(x, y shaped.Mixed) bool {
	isIndex := func(m shaped.Mixed) bool { return m.Value == nil || m.Value.Type() == ir.Index }
	return linalg.Bounds(x).Hi < linalg.Bounds(y).Lo ||
		isIndex(x) && isIndex(y) && linalg.Bounds(x).Hi <= linear.MaxSize && simplify.AtMost(linear.OfMixed(x).Plus(1), linear.OfMixed(y))
}

func order(loop *ir.Op) arith.Predicate {
	if loop.Attr("unsignedCmp") != nil {
		return arith.ULT
	}
	return arith.SLT
}

// HasTrips emits whether an scf.for has a trip. m, which may be nil, gives what stands for its bounds.
func HasTrips(b *ir.Builder, loop *ir.Op, m ir.Mapping) *ir.Value {
	return arith.Compare(b, order(loop), m.Get(loop.Arg(0)), m.Get(loop.Arg(1)))
}

func isGuarded(loop *ir.Op) bool {
	outer := loop.Parent()
	if !outer.Is(scf.If) || outer.Body(0) != loop.Block() {
		return false
	}
	test := outer.Arg(0).DefinedBy(arith.CmpI)
	return test != nil && slices.Equal(test.Args(), loop.Args()[:2]) && test.IntAttr("predicate") == int64(order(loop))
}

// Guard makes it safe to move ops out of an scf.for. If one may fail, the loop goes into an scf.if that skips it when it has no trips.
func Guard(loop *ir.Op, ops ...*ir.Op) {
	if Runs(loop) || !slices.ContainsFunc(ops, MayFail) {
		return
	}
	b, users := ir.After(loop), make([][]*ir.Use, loop.NumResults())
	for i, v := range loop.Results() {
		users[i] = slices.Collect(v.Uses())
	}
	branch := scf.NewIf(b, HasTrips(b, loop, nil), func(b *ir.Builder) []*ir.Value { return b.Insert(loop).Results() },
		func(*ir.Builder) []*ir.Value { return loop.Args()[3:] })
	for i, uses := range users {
		for _, use := range uses {
			use.Set(branch.Result(i))
		}
	}
}

// MayFail reports whether root, which writes nothing, may fail a check, reach outside an array or never end.
func MayFail(root *ir.Op) bool {
	for op := range root.Walk() {
		if !isSafe(op) {
			return true
		}
	}
	return false
}

func isSafe(op *ir.Op) bool {
	isArray := func(t *ir.Type) bool { return t.IsTensor() || t.IsMemRef() }
	switch op.Def {
	case vector.TransferRead, vector.TransferWrite:
		return Inside(op)
	case tensor.ExtractSlice, memref.SubView:
		return fits(shaped.SliceOf(op), op.Arg(0).Type())
	case tensor.InsertSlice:
		return fits(shaped.SliceOf(op), op.Arg(1).Type()) && op.Arg(0).Type().IsStatic()
	case tensor.Empty, memref.Alloc, memref.Alloca:
		return !slices.ContainsFunc(op.Args(), func(size *ir.Value) bool { return !linalg.Bounds(shaped.Of(size)).Within(0, linear.MaxSize) })
	case tensor.Dim, memref.Dim:
		return linalg.Bounds(shaped.Of(op.Arg(1))).Within(0, int64(op.Arg(0).Type().Rank())-1)
	case vector.Extract, vector.Insert:
		return len(op.Group("dynamic_position")) == 0
	case tensor.Gather, tensor.Scatter, vector.Gather, vector.Scatter:
		return false
	}
	// Any other op on arrays has only its dynamic sizes and its indices to be checked.
	types := ir.TypesOf(slices.Concat(op.Args(), op.Results()))
	return !IsLoop(op) && !arith.UnsafeDivision(op) && (!slices.ContainsFunc(types, isArray) ||
		!slices.ContainsFunc(types, func(t *ir.Type) bool { return t == ir.Index || !t.IsStatic() }))
}

// fits reports whether a box without strides is known to lie in an array of type t.
func fits(box shaped.Slice, t *ir.Type) bool {
	for dim, n := range t.Shape() {
		size := linalg.Bounds(box.Sizes[dim])
		if box.Strides[dim].Static != 1 || n == ir.Dynamic || !size.Within(0, n) || !linalg.Bounds(box.Offsets[dim]).Within(0, n-size.Hi) {
			return false
		}
	}
	return true
}

// Inside reports whether a vector transfer is known to stay in its base.
func Inside(op *ir.Op) bool {
	var offsets []shaped.Mixed
	for _, index := range op.Group("indices") {
		offsets = append(offsets, shaped.Dynamic(index))
	}
	return fits(shaped.Box(offsets, shaped.Statics(vector.Reach(op)...)), op.Group("base")[0].Type())
}
