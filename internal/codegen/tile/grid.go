package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// dimension is a dimension of the grid of workgroups: one outer loop, or all those that the lanes are spread over.
type dimension struct {
	loops  []int
	counts []linear.Expr // the tiles along each loop
	lanes  int64
	steps  int64
	total  linear.Expr // the steps of all workgroups together
	even   linear.Expr // the steps of one, when all are dealt out evenly
}

func (e *emitter) grid(b *ir.Builder) (grid []*dimension) {
	var spread *dimension
	for _, loop := range e.k.Outer() {
		d := &dimension{lanes: 1, steps: 1}
		if !slices.Contains(e.s.Across, loop) {
			grid = append(grid, d)
		} else if spread == nil {
			spread, d.lanes = d, e.s.Lanes
		} else {
			d = spread
		}
		d.loops = append(d.loops, loop)
		d.counts = append(d.counts, e.blocks(b, loop, e.s.Tile[loop]))
		if loop == e.s.Serial {
			d.steps = e.s.Steps
		}
	}
	// Workgroups that follow each other on a core then read the same panel of a packed operand.
	if spread != nil && e.s.Abreast && len(e.packings) > 0 {
		grid = slices.Insert(grid, 0, spread)
	} else if spread != nil {
		grid = append(grid, spread)
	}
	if len(grid) == 0 {
		grid = append(grid, &dimension{lanes: 1, steps: 1})
	}
	for _, d := range grid {
		d.total = linear.CeilDiv(b, linear.Product(b, d.counts), linear.Const(d.lanes))
	}
	return grid
}

// tiles lays out a kernel whose invocations each take tiles of their own.
func (e *emitter) tiles(b *ir.Builder) layout {
	grid := e.grid(b)
	var counts []linear.Expr
	for _, d := range grid {
		apart := int64(1)
		if e.periodic(d) {
			apart = period
		}
		count := linear.CeilDiv(b, d.total, linear.Const(d.steps*apart)).Scale(apart)
		if counts = append(counts, count); count.IsConst() {
			d.even = linear.CeilDiv(b, d.total, count)
		} else if d.steps > 1 {
			d.even = linear.CeilDiv(b, d.total, linear.Atom(arith.Binary(b, arith.MaxSI, count.Emit(b), arith.Idx(b, 1))))
		}
	}
	return layout{counts, func(_ *ir.Builder, groups []linear.Expr) func(*ir.Builder) {
		return func(b *ir.Builder) { e.within(b, false, func() { e.invocation(grid, groups) }) }
	}}
}

// invocation finds the tiles of one invocation. Origins that do not change from step to step are computed outside the steps.
func (e *emitter) invocation(grid []*dimension, groups []linear.Expr) {
	origins := make([]linear.Expr, len(e.k.Loops))
	place := func(d *dimension, step linear.Expr) {
		if d.lanes > 1 {
			step = step.Scale(d.lanes).Add(e.lane)
		}
		for i, tile := range linear.Delinearize(e.b(), step, d.counts) {
			origins[d.loops[i]] = tile.Scale(e.s.Tile[d.loops[i]])
		}
	}
	serial := slices.IndexFunc(grid, func(d *dimension) bool { return d.steps > 1 })
	for i, d := range grid {
		if i != serial {
			place(d, groups[i])
		}
	}
	if serial < 0 {
		e.tile(origins)
		return
	}
	d := grid[serial]
	run := func(step linear.Expr) {
		place(d, step)
		e.tile(origins)
	}
	if e.periodic(d) {
		e.periodicSteps(d, groups[serial], run)
		return
	}
	first := linear.Mul(e.b(), groups[serial], d.even)
	e.steps(linear.Min(e.b(), linear.Const(d.steps), linear.Min(e.b(), d.even, d.total.Sub(first))), func(i linear.Expr) { run(first.Add(i)) })
}

// steps counts from zero, so that the bound on the trips is plain to see.
func (e *emitter) steps(count linear.Expr, run func(step linear.Expr)) {
	e.loop(linear.Const(0), count, false, nil, func(step linear.Expr, _ []*ir.Value) []*ir.Value {
		run(step)
		return nil
	})
}
