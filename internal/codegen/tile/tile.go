// Package tile applies schedules: it turns the linalg ops of each kernel into parallel loops over
// workgroups and invocations, with a register tile unrolled in each and memory accessed in vectors.
//
//	scf.parallel (%group...) {            // mapped to workgroups
//	  scf.parallel (%lane) {              // mapped to invocations
//	    scf.for %step {                   // the tiles that one invocation takes in turn
//	      stage 0 at each point of the tile
//	      scf.for %k iter_args(tile) {    // an inner loop, unrolled by its tile size
//	        stage 1 at each point
//	      }
//	      stage 2 at each point; stores
//
// Values pass from stage to stage in registers. A tile may hang over the edge of the space: there it loads
// from clamped addresses, computes values that nothing uses, and skips the stores.
package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Run replaces each kernel under root that has a schedule.
func Run(root *ir.Op, t *target.Target) error {
	views := view.NewCache()
	for _, k := range kernel.All(root, views) {
		s, err := schedule.Attached(k, t)
		if err != nil {
			return err
		}
		if s == nil {
			continue
		}
		limit, alignment := launch.Windows(t)
		for piece := range k.Pieces(ir.Before(k.Stages[0].Op), s.Tile, limit, alignment) {
			emit(piece, s, t, views)
		}
		for _, stage := range k.Stages {
			stage.Op.Erase()
		}
	}
	return nil
}

func emit(k *kernel.Kernel, s *schedule.Schedule, t *target.Target, views *view.Cache) {
	if s.Check(k, t) != nil {
		s = schedule.Choose(k, t) // for a piece that is too short for the schedule of the whole
	}
	e := &emitter{k: k, s: s, target: t, views: views, texels: s.TexelRoots(k, t), ids: map[*ir.Value]int{},
		termwise: map[*kernel.Stage]bool{}, streams: map[string]*stream{}, guards: map[string]*guard{}, products: map[[2]*ir.Value]*ir.Value{}}
	e.kernel()
}

// emitter builds the code of one kernel.
type emitter struct {
	k      *kernel.Kernel
	s      *schedule.Schedule
	target *target.Target
	views  *view.Cache
	texels []*ir.Value
	lane   linear.Expr
	// shift is how far Align has moved the current tile back.
	shift linear.Expr

	scopes   []*scope
	streams  map[string]*stream
	guards   map[string]*guard
	packings map[*kernel.Access]*packing
	products map[[2]*ir.Value]*ir.Value
	ids      map[*ir.Value]int
	// termwise stages yield the terms of their reduction, not its running value.
	termwise map[*kernel.Stage]bool
	// recomputed stages run again inside the loops of each later stage.
	recomputed []*kernel.Stage
}

// scope is a block that is being built, with the streams whose addresses change in it.
type scope struct {
	b       *ir.Builder
	streams []*stream
	inner   bool
}

// b returns the builder of the innermost open block.
func (e *emitter) b() *ir.Builder { return e.scopes[len(e.scopes)-1].b }

func (e *emitter) within(b *ir.Builder, inner bool, build func()) {
	s := &scope{b: b, inner: inner}
	e.scopes = append(e.scopes, s)
	build()
	e.flush(s)
	e.scopes = e.scopes[:len(e.scopes)-1]
}

// loop emits a loop from lo to hi. While its body is built, what the outer scope emits goes before it.
func (e *emitter) loop(lo, hi linear.Expr, inner bool, carried []*ir.Value, body func(i linear.Expr, carried []*ir.Value) []*ir.Value) []*ir.Value {
	if hi.Sub(lo).Is(1) {
		return body(lo, carried)
	}
	outer := e.scopes[len(e.scopes)-1]
	b := outer.b
	defer func() { outer.b = b }()
	return scf.NewFor(b, lo.Emit(b), hi.Emit(b), arith.Idx(b, 1), carried, func(b *ir.Builder, iv *ir.Value, carried []*ir.Value) []*ir.Value {
		outer.b = ir.Before(b.Block().Parent())
		e.within(b, inner, func() { carried = body(linear.Atom(iv), carried) })
		return carried
	}).Results()
}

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
	if spread != nil {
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

func (e *emitter) kernel() {
	for _, stage := range e.k.Stages {
		for _, a := range stage.Loads {
			a.Load.ReplaceWith(stage.Body().AddArg(a.Load.Result(0).Type()))
		}
	}
	if e.s.Blocked() {
		e.productKernel()
		return
	}
	heaviest := e.k.Heaviest()
	b := ir.Before(e.k.Stages[0].Op)
	b.Loc = heaviest.Op.Loc
	e.packings = map[*kernel.Access]*packing{}
	for _, a := range e.k.Accesses() {
		if e.s.Packs(e.k, a) {
			e.packings[a] = e.pack(b, a)
		}
	}
	name := heaviest.Kind.String()
	if e.k.IsChain() {
		name = "attention"
	}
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
	parallel(b, counts, "block_x", func(b *ir.Builder, groups []linear.Expr) {
		parallel(b, []linear.Expr{linear.Const(e.s.Lanes)}, "thread_x", func(b *ir.Builder, lane []linear.Expr) {
			e.lane = lane[0]
			e.within(b, false, func() { e.invocation(grid, groups) })
		})
	}).SetAttr(launch.NameAttr, ir.StringAttr(name))
}

func parallel(b *ir.Builder, counts []linear.Expr, processor string, body func(*ir.Builder, []linear.Expr)) *ir.Op {
	n := len(counts)
	zero, one := []*ir.Value{arith.Idx(b, 0)}, []*ir.Value{arith.Idx(b, 1)}
	mapping := gpu.LoopMapping(processor)
	return scf.NewParallel(b, slices.Repeat(zero, n), linear.EmitAll(b, counts), slices.Repeat(one, n), func(b *ir.Builder, ivs []*ir.Value) {
		ids := make([]linear.Expr, n)
		for i, iv := range ivs {
			if !counts[i].Is(1) {
				ids[i] = linear.Atom(iv)
			}
		}
		body(b, ids)
	}).SetAttr("mapping", ir.List(slices.Repeat([]ir.Attr{mapping}, n)...))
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
