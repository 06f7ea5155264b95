// Package loops holds the transforms of scf loops that a user can ask for. They are passes of opt, and ops of scripts.
package loops

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// TileParallel splits each innermost scf.parallel that has no results and no mapping into a loop over tiles and a loop
// over the points of one. Missing sizes are 1. With guard, the inner bounds are always whole and an scf.if skips the surplus.
func TileParallel(root *ir.Op, sizes []int64, guard bool) {
	for op := range root.WalkPost() {
		if op.Is(scf.Parallel) && op.NumResults() == 0 && op.Attr("mapping") == nil && !HoldsParallel(op) {
			tileParallel(op, sizes, guard)
		}
	}
}

// HoldsParallel reports whether there is an scf.parallel inside loop.
func HoldsParallel(loop *ir.Op) bool {
	for op := range loop.Walk() {
		if op != loop && op.Is(scf.Parallel) {
			return true
		}
	}
	return false
}

func tileParallel(op *ir.Op, sizes []int64, guard bool) {
	m, rank := launch.Math{Builder: ir.Before(op)}, len(op.Body(0).Args())
	bounds := slices.Collect(slices.Chunk(op.Args(), rank))
	lo, hi, step := bounds[0], bounds[1], bounds[2]
	strides, ragged := make([]*ir.Value, rank), make([]bool, rank)
	for d := range rank {
		if strides[d] = step[d]; d < len(sizes) && sizes[d] > 1 {
			if mayOverflow(lo[d], hi[d], step[d], sizes[d]) {
				linear.Rebase(op.Body(0).Arg(d), lo[d], step[d])
				lo[d], hi[d], step[d] = m.Const(0), m.Trips(lo[d], hi[d], step[d]), m.Const(1)
			}
			strides[d] = m.Mul(step[d], m.Const(sizes[d]))
			ragged[d] = !divides(strides[d], lo[d], hi[d])
		}
	}
	zeros := slices.Repeat([]*ir.Value{m.Const(0)}, rank)
	scf.NewParallel(m.Builder, lo, hi, strides, func(b *ir.Builder, origins []*ir.Value) {
		m, extents := launch.Math{Builder: b}, slices.Clone(strides)
		for d := range rank {
			if ragged[d] && !guard {
				extents[d] = m.Min(m.Sub(hi[d], origins[d]), strides[d])
			}
		}
		scf.NewParallel(b, zeros, extents, step, func(b *ir.Builder, offsets []*ir.Value) {
			at := make([]*ir.Value, rank)
			for d := range rank {
				if at[d] = arith.Binary(b, arith.AddI, origins[d], offsets[d]); ragged[d] && guard {
					b = launch.If(b, arith.Compare(b, arith.SLT, at[d], hi[d])).Builder
				}
			}
			b.MoveBody(op.Body(0), at...)
		})
	})
	op.Erase()
}

// mayOverflow reports whether the bounds of tiles of size steps may leave the range of an index.
func mayOverflow(lo, hi, step *ir.Value, size int64) bool {
	const safe = 1 << 61
	small := func(v *ir.Value, limit int64) bool { return linear.Atom(v).Bounds().Within(-limit, limit) }
	counts := launch.Is(lo, 0) && launch.Is(step, 1)
	return !counts && (!small(lo, safe) || !small(hi, safe) || !small(step, safe/size))
}

// divides reports whether a range is known to be a whole number of steps.
func divides(step, lo, hi *ir.Value) bool {
	n, _ := step.ConstantInt()
	if n <= 0 {
		return false
	}
	if n&(n-1) == 0 {
		return linear.Of(hi).Sub(linear.Of(lo)).MultipleOf(n) // wrapping keeps the low bits
	}
	r := linear.Glance()
	return r.Span(lo, hi) < math.MaxInt64 && r.Sum(hi).Sub(r.Sum(lo)).MultipleOf(n)
}
