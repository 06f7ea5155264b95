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
		for piece := range k.Pieces(ir.Before(k.Op), s.Tile, limit, alignment) {
			emit(piece, s, t, views)
		}
		k.Op.Erase()
	}
	return nil
}

func emit(k *kernel.Kernel, s *schedule.Schedule, t *target.Target, views *view.Cache) {
	if s.Check(k, t) != nil {
		s = schedule.Choose(k, t) // for a piece that is too short for the schedule of the whole
	}
	e := &emitter{k: k, s: s, plan: schedule.NewPlan(k, s, t), target: t, views: views, ids: map[*ir.Value]int{},
		bodies: map[*kernel.Stage]*body{}, packings: map[*kernel.Access]*packing{},
		streams: map[string]*stream{}, guards: map[string]*guard{}, products: map[[2]*ir.Value]*ir.Value{}}
	e.kernel()
}

// emitter builds the code of one kernel.
type emitter struct {
	k      *kernel.Kernel
	s      *schedule.Schedule
	plan   *schedule.Plan
	target *target.Target
	views  *view.Cache
	bodies map[*kernel.Stage]*body
	// online is set while stages run in one pass, and split if that takes two launches.
	online *kernel.Online
	split  *split
	// attention is set where that pass takes blocks.
	attention *attention
	// headroom is the power of two by which that pass keeps large sums too small, and shrink its reciprocal.
	headroom, shrink *ir.Value
	lane             linear.Expr
	// shift is how far Align has moved the current tile back.
	shift linear.Expr

	scopes   []*scope
	streams  map[string]*stream
	guards   map[string]*guard
	packings map[*kernel.Access]*packing
	products map[[2]*ir.Value]*ir.Value
	ids      map[*ir.Value]int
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
	if e.scopes = e.scopes[:len(e.scopes)-1]; len(e.scopes) == 0 {
		clear(e.products) // the next scope may be outside this one's block
	}
}

// apart builds a scope that shares nothing with the open ones, so that what it loads is held no longer than need be.
func (e *emitter) apart(b *ir.Builder, build func()) {
	scopes, streams, products := e.scopes, e.streams, e.products
	e.scopes, e.streams, e.products = nil, map[string]*stream{}, map[[2]*ir.Value]*ir.Value{}
	e.within(b, false, build)
	e.scopes, e.streams, e.products = scopes, streams, products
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

// layout divides a kernel among workgroups.
type layout struct {
	// counts is the size of the grid.
	counts []linear.Expr
	// workgroup emits what the invocations of one have in common, and returns the code of an invocation.
	workgroup func(b *ir.Builder, groups []linear.Expr) func(*ir.Builder)
}

func (e *emitter) kernel() {
	b := ir.Before(e.k.Op)
	b.Loc = e.k.Heaviest().Op.Loc
	for _, stage := range e.k.Stages {
		e.bodies[stage] = e.body(stage)
		defer e.bodies[stage].erase()
	}
	var late []*kernel.Access
	for _, a := range e.k.Accesses() {
		if e.plan.Of(a).Packed {
			e.packings[a] = e.pack(b, a)
		}
		if e.plan.Of(a).Late {
			late = append(late, a)
		}
	}
	switch {
	case e.s.Parts > 1:
		e.inParts(b)
	case len(late) > 0:
		e.repacked(b, late)
	default:
		e.launch(b)
	}
}

func (e *emitter) layout(b *ir.Builder) layout {
	switch {
	case !e.s.Blocked():
		return e.tiles(b)
	case e.k.IsChain():
		return e.attentionBlocks(b)
	}
	return e.productBlocks(b)
}

func (e *emitter) launch(b *ir.Builder) {
	l := e.layout(b)
	if e.split != nil {
		l = e.split.layout(e, l)
	}
	e.launchOver(b, l.counts, l.workgroup).SetAttr(launch.NameAttr, ir.StringAttr(e.k.Name()))
}

func (e *emitter) launchOver(b *ir.Builder, counts []linear.Expr, workgroup func(*ir.Builder, []linear.Expr) func(*ir.Builder)) *ir.Op {
	return parallel(b, counts, "block_x", func(b *ir.Builder, groups []linear.Expr) {
		invocation := workgroup(b, groups)
		parallel(b, []linear.Expr{linear.Const(e.s.Lanes)}, "thread_x", func(b *ir.Builder, lane []linear.Expr) {
			e.lane = lane[0]
			invocation(b)
		})
	})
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
