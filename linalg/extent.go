package linalg

import (
	"math"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// extent is a size as the program first states it: a number or a value, or else a dimension of an array.
// Sizes with equal extents are equal.
type extent struct {
	size shaped.Mixed
	of   *ir.Value
	dim  int
}

func extentOf(v *ir.Value, dim int) extent {
	for {
		shape, op := v.Type().Shape(), v.Op()
		switch {
		case shape[dim] != ir.Dynamic:
			return extent{size: shaped.Static(shape[dim])}
		case isSlice(v):
			slice := shaped.SliceOf(op)
			return resolve(slice.Sizes[slice.Kept(shape)[dim]])
		case op.Is(tensor.Empty, memref.Alloc, memref.Alloca):
			return resolve(shaped.Dynamic(op.Arg(shaped.CountDynamic(shape[:dim]))))
		case op.Is(tensor.ExpandShape, memref.ExpandShape):
			return resolve(shaped.OutputShape(op)[dim])
		case op.Is(tensor.Pad):
			return paddedExtent(op, dim)
		}
		origin := updated(v)
		if origin == nil {
			return extent{of: v, dim: dim}
		}
		v = origin
	}
}

func resolve(m shaped.Mixed) extent {
	if m.Value == nil {
		return extent{size: m}
	}
	if op := m.Value.Op(); op.Is(tensor.Dim, memref.Dim) {
		if dim, ok := op.Arg(1).ConstantInt(); ok && dim >= 0 && dim < int64(op.Arg(0).Type().Rank()) {
			return extentOf(op.Arg(0), int(dim))
		}
	}
	return extent{size: shaped.Of(m.Value)}
}

// paddedExtent knows the sizes that a pad keeps, and those that it fills up to: high[n - size].
func paddedExtent(pad *ir.Op, dim int) extent {
	if low, high := tensor.Padding(pad); Folded(low[dim]).Static == 0 {
		source := extentOf(pad.Arg(0), dim)
		if Folded(high[dim]).Static == 0 {
			return source
		}
		if v := high[dim].Value; v != nil && v.Op().Is(arith.SubI) && resolve(shaped.Dynamic(v.Op().Arg(1))) == source {
			return resolve(shaped.Dynamic(v.Op().Arg(0)))
		}
	}
	return extent{of: pad.Result(0), dim: dim}
}

// updated returns the array of which v is a later version or a cast, and whose sizes it therefore has, or nil.
func updated(v *ir.Value) *ir.Value {
	op := v.Op()
	if s, ok := AsStructured(op); ok {
		return s.Outputs[v.Index()]
	}
	switch {
	case op.Is(tensor.Cast, memref.Cast) && !op.Arg(0).Type().IsUnranked():
		return op.Arg(0)
	case op.Is(tensor.Insert, tensor.InsertSlice, vector.TransferWrite, bufferization.MaterializeInDestination, Pack, Unpack, Softmax):
		return op.Arg(1)
	case op.Is(vector.Mask) && op.Body(0).First().Is(vector.TransferWrite):
		return op.Body(0).First().Arg(1)
	}
	loop, i := carrier(v)
	if loop == nil || !KeepsShape(loop, i) {
		return nil
	}
	init, _ := scf.Carried(loop, i)
	return loop.Arg(init)
}

// KeepsShape reports whether an scf.for or scf.forall only updates the array that it carries in place i.
func KeepsShape(loop *ir.Op, i int) bool {
	if loop.Is(scf.Forall) {
		return true
	}
	if !loop.Body(0).Last().Is(scf.Yield) {
		return false // it is being built
	}
	_, arg := scf.Carried(loop, i)
	v := loop.Body(0).Last().Arg(i)
	for v != nil && v.Op() != nil && v.Block() == loop.Body(0) {
		v = updated(v)
	}
	return v == arg
}

// carrier returns the scf.for or scf.forall that has v as a result or carries it, and which of its results that is.
func carrier(v *ir.Value) (loop *ir.Op, i int) {
	if v.Op().Is(scf.For, scf.Forall) {
		return v.Op(), v.Index()
	}
	if loop = v.Block().Parent(); v.Op() == nil && loop.Is(scf.For, scf.Forall) {
		if i = v.Index() - (len(v.Block().Args()) - loop.NumResults()); i >= 0 {
			return loop, i
		}
	}
	return nil, 0
}

// Folded returns m as a number if it is a constant.
func Folded(m shaped.Mixed) shaped.Mixed {
	if e := resolve(m); e.of == nil {
		return e.size
	}
	return m
}

// Size returns a size of v, as a number or as the value that first stated it, whose bounds may be known.
func Size(b *ir.Builder, v *ir.Value, dim int) shaped.Mixed {
	e := extentOf(v, dim)
	if e.of == nil {
		return e.size
	}
	return shaped.Dynamic(shaped.SizeOf(b, e.of, e.dim))
}

// SameSize reports whether m is known to be a size of v.
func SameSize(m shaped.Mixed, v *ir.Value, dim int) bool { return resolve(m) == extentOf(v, dim) }

// sizeOf is [Size], but a number only where the type has one.
func sizeOf(b *ir.Builder, v *ir.Value, dim int) shaped.Mixed {
	if v.Type().Shape()[dim] == ir.Dynamic {
		return shaped.Dynamic(Size(b, v, dim).Emit(b))
	}
	return Size(b, v, dim)
}

// Sizes returns the sizes of v, as numbers only where its type has them.
func Sizes(b *ir.Builder, v *ir.Value) []shaped.Mixed {
	sizes := make([]shaped.Mixed, v.Type().Rank())
	for dim := range sizes {
		sizes[dim] = sizeOf(b, v, dim)
	}
	return sizes
}

// Expr returns m as a sum.
func Expr(m shaped.Mixed) linear.Expr {
	if m.Static == ir.Dynamic {
		return linear.Atom(m.Value)
	}
	return linear.Const(m.Static)
}

// Bounds returns the range of m. Unlike [linear.Expr.Bounds], it sees through slices, affine ops and scf.forall.
func Bounds(m shaped.Mixed) linear.Bounds {
	r := linear.Glance()
	r.Given = func(v *ir.Value) (linear.Bounds, bool) {
		if e := resolve(shaped.Dynamic(v)); e.of == nil && e.size.Value != v {
			return r.OfSum(Expr(e.size)), true
		}
		if v.Op().Is(affine.Apply, affine.Min, affine.Max) {
			return affineBounds(r, v.Op()), true
		}
		if loop := v.Block().Parent(); v.Op() == nil && loop.Is(scf.Forall) {
			lo, hi, _ := scf.ForallBounds(loop)
			first, end := r.OfSum(Expr(lo[v.Index()])).Lo, r.OfSum(Expr(hi[v.Index()])).Hi
			return linear.Bounds{Lo: first, Hi: max(first+1, end) - 1}, true
		}
		return linear.Bounds{}, false
	}
	return r.OfSum(Expr(m))
}

func affineBounds(r *linear.Ranges, op *ir.Op) (all linear.Bounds) {
	applied := affine.Applied(op)
	symbols := ir.IdentityMap(op.NumArgs()).Results[len(applied.Dims):]
	for i, e := range applied.Exprs {
		one := linear.Bounds{Lo: math.MinInt64, Hi: math.MaxInt64}
		if weights, constant, ok := e.Substitute(nil, symbols).Linear(op.NumArgs()); ok {
			sum := linear.Const(constant)
			for j, w := range weights {
				sum = sum.Add(linear.Atom(op.Arg(j)).Scale(w))
			}
			one = r.OfSum(sum)
		}
		switch {
		case i == 0:
			all = one
		case op.Is(affine.Min):
			all = linear.Bounds{Lo: min(all.Lo, one.Lo), Hi: min(all.Hi, one.Hi)}
		default:
			all = linear.Bounds{Lo: max(all.Lo, one.Lo), Hi: max(all.Hi, one.Hi)}
		}
	}
	return all
}
