package distribute

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Workgroup says how [Threads] is to fill a launch.
type Workgroup struct {
	Size []int64
	// Warp is the number of invocations that #gpu.warp stands for. A warpgroup has four warps.
	Warp int64
	// NoBarriers leaves it to the program to wait where it must.
	NoBarriers bool
	// SharedBytes is the workgroup memory that there is. What the code around the loops allocates goes there while it fits.
	SharedBytes int64
	// cyclic lets a loop have more trips than there are invocations, and has linalg ops outside the loops spread too.
	cyclic bool
}

// team fills one launch.
type team struct {
	Workgroup
	launch.Launch
	// id is the number of the invocation in its workgroup.
	id *ir.Value
	// solo is set if the code around the loops was written for one invocation.
	solo bool
}

// Threads gives a launch workgroups of a size, and spreads over their invocations the loops that are mapped to threads,
// warps and lanes. A barrier follows each. If the launch had workgroups of one invocation, the code around the loops keeps
// its meaning: the first invocation does its writes, and all share its buffers. If it fails, it has changed nothing.
func Threads(op *ir.Op, w Workgroup) error {
	t := &team{Workgroup: w, Launch: launch.Launch{Op: op}}
	for _, outer := range outermost(op, isOverThreads) {
		if err := t.check(outer); err != nil {
			return err
		}
	}
	if _, was := gpu.Sizes(op); dependsOn(op, was[:], w.Size, gpu.ThreadID, 3) {
		return op.Errorf("has code that depends on the size that its workgroups have")
	}
	t.solo = isSolo(t.Launch)
	if t.solo {
		if err := t.checkAround(op); err != nil {
			return err
		}
	}
	host := t.Host()
	sizes := []*ir.Value{host.Const(w.Size[0]), host.Const(w.Size[1]), host.Const(w.Size[2])}
	setSizes(t.Launch, 3, sizes)
	t.id = t.Start().Linear(t.ThreadIDs(), sizes)
	if t.solo {
		t.placeBuffers()
	}
	t.block(op.Body(0))
	rewrite.RemoveDead(op)
	return nil
}

func (t *team) invocations() int64 { return t.Size[0] * t.Size[1] * t.Size[2] }

// isSolo reports whether a launch has workgroups of one invocation, which does not ask where it is.
func isSolo(l launch.Launch) bool {
	_, threads := gpu.Sizes(l.Op)
	return !slices.ContainsFunc(threads[:], func(v *ir.Value) bool { return !launch.Is(v, 1) }) &&
		!slices.ContainsFunc(l.ThreadIDs(), func(v *ir.Value) bool { return !v.Unused() }) &&
		!holds(l.Op, func(op *ir.Op) bool { return op.Is(gpu.ThreadID, gpu.GlobalID) })
}

// width returns the number of invocations that one trip of l has.
func (w Workgroup) width(l loop) int64 {
	switch l.level {
	case warpgroup:
		return 4 * w.Warp
	case warp, lane:
		return w.Warp
	}
	return 1
}

func (t *team) check(op *ir.Op) error {
	n, rest := nestAt(op, isOverThreads)
	top, width := n[0], t.width(n[0])
	extents := []int64{t.Size[0] / width, t.Size[1], t.Size[2]}
	whole := t.Size[0]
	if top.linear {
		extents, whole = []int64{t.invocations() / width, 1, 1}, t.invocations()
	}
	switch {
	case top.fault != nil:
		return top.fault
	case len(rest) > 0:
		return rest[0].Errorf("is mapped inside another loop over threads, so it needs other axes, and nothing but arithmetic beside it")
	case whole%width != 0:
		return top.Errorf("needs block_dims that hold whole groups of %d threads", width)
	case t.cyclic:
		return nil
	}
	return n.checkRoom(extents, "block_dims")
}

// entersAll reports whether all invocations are to run the regions of op, as there is work to spread in them.
func (t *team) entersAll(op *ir.Op) bool {
	return !isOverThreads(op) && (holds(op, isOverThreads) || t.cyclic && t.solo && op.Is(scf.For, scf.If) && widest(op) > 1)
}

// around returns the loops over threads under parent, and the outermost ops that are in none and hold none.
func (t *team) around(parent *ir.Op) []*ir.Op {
	return outermost(parent, func(op *ir.Op) bool { return !t.entersAll(op) })
}

// checkAround refuses what cannot be given to the first invocation, or shared by all.
func (t *team) checkAround(parent *ir.Op) error {
	for _, op := range t.around(parent) {
		switch {
		case op.Is(memref.Alloc, memref.Alloca):
			if !t.isBounded(op) {
				return op.Errorf("has a size with no bound that is known before the launch, so its threads cannot share it")
			}
		case needsGuard(op) && slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return !v.Type().IsScalar() && !v.Type().IsVector() }):
			return op.Errorf("writes memory and gives a buffer, outside the loops that are mapped to threads")
		}
	}
	if holds(parent, isOverBlocks) {
		return outermost(parent, isOverBlocks)[0].Errorf("must be mapped to blocks before the loops in it are mapped to threads")
	}
	return nil
}

// needsGuard reports whether an op that holds no mapped loop must not be run by every invocation.
func needsGuard(op *ir.Op) bool {
	return op.Effects() == ir.Writes && !op.Has(ir.Terminator) && !op.Is(gpu.Barrier, cf.Assert) && !isOverThreads(op)
}

// block spreads the loops in a block that all invocations run.
func (t *team) block(b *ir.Block) {
	// read is set while some invocation may have reads to do that a write must not overtake.
	read := false
	wait := func(op *ir.Op) {
		if read {
			t.barrier(ir.Before(op))
		}
		read = false
	}
	for op := range b.Ops() {
		after := ir.After(op)
		switch {
		case isOverThreads(op):
			wait(op)
			t.spread(op)
			t.barrier(after)
		case t.entersAll(op):
			wait(op)
			for _, region := range op.Regions() {
				for _, inner := range region.Blocks() {
					t.block(inner)
				}
			}
		case !t.solo || t.invocations() == 1:
		case op.Is(gpu.Barrier):
			read = false
		case op.Has(ir.Terminator):
			wait(op)
		case needsGuard(op):
			wait(op)
			read = t.alone(op)
		case op.Effects() == ir.Reads && !op.Is(memref.Alloc, memref.Alloca):
			read = true
		}
	}
}

func (t *team) barrier(b *ir.Builder) {
	if !t.NoBarriers {
		b.New(gpu.Barrier, nil)
	}
}

func (t *team) spread(op *ir.Op) {
	n, _ := nestAt(op, isOverThreads)
	m, width := launch.Math{Builder: ir.Before(op)}, t.width(n[0])
	ids, extents := t.ThreadIDs(), t.Size
	if n[0].linear {
		ids, extents = []*ir.Value{t.id, m.Const(0), m.Const(0)}, []int64{t.invocations(), 1, 1}
	}
	x, size := linear.Atom(ids[0]), linear.Const(width)
	slots := []slot{
		{linear.FloorDiv(m.Builder, x, size).Emit(m.Builder), m.Const(extents[0] / width)},
		{ids[1], m.Const(extents[1])}, {ids[2], m.Const(extents[2])},
		laneSlot: {linear.Mod(m.Builder, x, size).Emit(m.Builder), m.Const(width)},
	}
	var claims [][]claim
	for _, l := range n {
		claims = append(claims, l.claims(launch.Math{Builder: ir.Before(l.Op)}))
	}
	n.spread(slots, claims)
}

// alone has op run once for the workgroup, which then waits. It reports whether the invocations go on to read its results.
func (t *team) alone(op *ir.Op) bool {
	after := ir.After(op)
	b := ir.Before(op)
	first := launch.If(b, arith.Compare(b, arith.EQ, t.id, arith.Idx(b, 0)))
	first.Insert(op)
	if op.NumResults() == 0 {
		if !t.NoBarriers {
			op.Parent().SetAttr(onceAttr, ir.UnitAttr{})
		}
		t.barrier(after)
		return false
	}
	after.New(gpu.Barrier, nil)
	for _, v := range op.Results() {
		cell := memref.NewAlloca(t.Start().Builder, ir.MemRefType(v.Type()).WithSpace(gpu.WorkgroupSpace))
		v.ReplaceUses(memref.NewLoad(after, cell))
		memref.NewStore(first.Builder, v, cell)
	}
	return true
}

// onceAttr marks an scf.if that gives work to the first invocation only so that it is done once. Barriers are around it.
const onceAttr = "spvgen.once"

// shareOut deals the independent points of a linalg op that is alone in such an scf.if out to all invocations.
func shareOut(guard *ir.Op) {
	l, body := launch.Launch{Op: guard.Enclosing(gpu.Launch)}, guard.Body(0)
	if _, ok := linalg.AsStructured(body.Last().Prev()); !ok || l.Op == nil || !onlyEffect(body.Last().Prev(), guard) {
		return
	}
	linalg.LowerToParallelLoops(guard)
	points := body.Last().Prev()
	if !points.Is(scf.Parallel) || !onlyEffect(points, guard) {
		return
	}
	ir.Before(guard).MoveBody(body)
	guard.Erase()
	m, counts := launch.Math{Builder: ir.Before(points)}, slices.Clone(points.Group("upperBound"))
	// Once it is folded to a minimum, the size of a ragged tile has no lower bound, and a product of two has none at all.
	for d, n := range counts {
		if n.Constant() == nil {
			counts[d] = m.Max(n, m.Const(0))
		}
	}
	m, number := slot{m.Linear(l.ThreadIDs(), l.Threads()), m.Mul(l.Threads()...)}.take(m, m.Mul(counts...))
	m.MoveBody(points.Body(0), m.Delinearize(number, counts)...)
	points.Erase()
}
