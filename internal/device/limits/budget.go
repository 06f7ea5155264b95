package limits

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/target"
)

// manyTrips is where counts of trips saturate.
const manyTrips = 1 << 30

// fitLoopBudget keeps l from running into the target's loop budget, and returns the launches that stand
// for it. If the host can bound the trips only at run time, it chooses between l and a slow copy.
func fitLoopBudget(l launch.Launch, t *target.Target) []launch.Launch {
	if t.LoopBudget == 0 {
		return []launch.Launch{l}
	}
	budget := usableBudget(t)
	trips := counter{l, t}.inside(l.Op)
	versions := []launch.Launch{l}
	if trips != nil {
		n, static := trips.ConstantInt()
		if static && n <= budget {
			fitBounded(l, t)
			return versions
		}
		if !static {
			host := l.Host()
			nothing := func(*ir.Builder) []*ir.Value { return nil }
			choice := scf.NewIf(host.Builder, arith.Compare(host.Builder, arith.SLE, trips, host.Const(budget)), nothing, nothing)
			l.MoveBefore(choice.Body(0).Last())
			l = launch.Launch{Op: ir.Before(choice.Body(1).Last()).Clone(l.Op, ir.Mapping{})}
			fitBounded(versions[0], t)
			versions = append(versions, l)
		}
	}
	// A resumable kernel is watched too, since its count of trips rests on how the driver runs it.
	makeResumable(l, t, budget)
	dismissPadding(l, t)
	detectCut(l, t)
	return versions
}

// usableBudget leaves a margin for the loops of atomics, whose trips are only estimated.
func usableBudget(t *target.Target) int64 { return int64(t.LoopBudget - t.LoopBudget/16) }

// fitBounded deals with what a bound on the trips of l leaves out: lanes whose ids lie
// outside the workgroup, and atomics that retry, since nothing bounds how often.
func fitBounded(l launch.Launch, t *target.Target) {
	if retrying := retries(l, t); paddingStrays(l, t) && !dismissPadding(l, t) || retrying {
		detectCut(l, t)
	}
}

// paddingStrays reports whether the lanes that pad a row may take more trips than the others.
func paddingStrays(l launch.Launch, t *target.Target) bool {
	if !isPadded(l, t) || l.WorkgroupSize()[0] == 1 {
		return false
	}
	varies := varying(l)
	return slices.ContainsFunc(slices.Collect(l.Walk()), func(op *ir.Op) bool {
		return isLoop(op) && slices.ContainsFunc(decider(op), func(v *ir.Value) bool { return varies[v] })
	})
}

func retries(l launch.Launch, t *target.Target) bool {
	return slices.ContainsFunc(slices.Collect(l.Walk()), func(op *ir.Op) bool { return emulate.Retries(op, t) })
}

// isPadded reports whether the driver fills up each row of a workgroup to whole subgroups.
func isPadded(l launch.Launch, t *target.Target) bool {
	return l.WorkgroupSize()[0]%int64(cmp.Or(t.SubgroupSize, widestSubgroup)) != 0
}

// dismissPadding keeps the lanes that pad a row out of the kernel. lavapipe masks only their accesses, so they
// run its loops on zeros and stray ids, at the cost of the others' budget. No test of an id finds them, as the
// driver folds that where a row has one invocation; but only they get 0 from an atomic on a word that holds 1.
// It reports whether it did so, which takes room for that word.
func dismissPadding(l launch.Launch, t *target.Target) bool {
	if !isPadded(l, t) || sharedBytes(l)+4 > int64(t.MaxSharedBytes) {
		return false
	}
	first, b := l.Body(0).First(), l.Start().Builder
	word := memref.NewAlloca(b, ir.MemRefType(ir.I32, 1).WithSpace(gpu.WorkgroupSpace))
	one, at := arith.Int(b, ir.I32, 1), arith.Idx(b, 0)
	memref.NewAtomicRMW(b, "assign", one, word, at)
	live := arith.Compare(b, arith.EQ, memref.NewAtomicRMW(b, "assign", one, word, at), one)
	launch.MoveFrom(launch.If(b, live).Builder, first)
	return true
}

// sharedBytes bounds the workgroup memory that l will have, in which an element takes at least a word.
func sharedBytes(l launch.Launch) (total int64) {
	bytes := func(t *ir.Type) int64 { return t.NumElements() * int64(max(t.Elem().Bytes(), 4)) }
	array := func(t *ir.Type) int64 { return max(t.NumElements(), 1) * bytes(t.Elem()) }
	_, shared, _ := gpu.Params(l.Op)
	for _, v := range shared {
		total += array(v.Type())
	}
	for op := range l.Walk() {
		switch {
		case op.Is(memref.Alloca) && gpu.IsShared(op.Result(0).Type()):
			total += array(op.Result(0).Type())
		case op.Is(gpu.AllReduce):
			total += l.Invocations() * bytes(op.Arg(0).Type())
		}
	}
	return total
}

// counter bounds, on the host, the loop trips that a subgroup of a launch is charged with. Its lanes
// take both sides of a condition, and pass once through a loop even if none of them is active.
type counter struct {
	launch.Launch
	target *target.Target
}

func isLoop(op *ir.Op) bool { return op.Is(scf.For, scf.While) }

// children yields the ops directly inside op.
func children(op *ir.Op, yield func(*ir.Op)) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				yield(inner)
			}
		}
	}
}

// inside returns the trips of one pass through the regions of op, or nil if they have no bound.
func (c counter) inside(op *ir.Op) *ir.Value {
	var extra int64
	var parts []*ir.Value
	children(op, func(inner *ir.Op) {
		extra += int64(scf2spirv.ExtraTrips(inner, c.target))
		if len(inner.Regions()) > 0 {
			parts = append(parts, c.of(inner))
		}
	})
	host := c.Host()
	sum := host.Const(extra)
	for _, part := range parts {
		if part == nil {
			return nil
		}
		sum = host.Add(sum, part)
	}
	return sum
}

// of returns the trips of op, which has regions, or nil.
func (c counter) of(op *ir.Op) *ir.Value {
	body := c.inside(op)
	if body == nil || !isLoop(op) {
		return body
	}
	trips, host := c.iterations(op), c.Host()
	if trips == nil {
		return nil
	}
	many := host.Const(manyTrips)
	all := host.Mul(host.Min(trips, many), host.Min(host.Add(body, host.Const(1)), many))
	return host.Min(host.Add(all, host.Const(c.idle(op))), many)
}

// iterationsOfWhile counts the last pass too, which runs only the first region.
func (c counter) iterationsOfWhile(loop *ir.Op) *ir.Value {
	n, ok := linear.CounterOf(loop)
	if !ok || !n.Orderly(&linear.Ranges{}) || n.Limit.Type().Width() < 32 {
		return nil
	}
	lo, hi := n.First(), n.Limit
	if n.Step < 0 {
		lo, hi = hi, lo
	}
	span, host := greatestSpan(c.Launch, lo, hi), c.Host()
	if span == nil {
		return nil
	}
	trips := host.Trips(host.Const(0), span, host.Const(max(n.Step, -n.Step)))
	return host.Add(host.Min(trips, host.Const(manyTrips)), host.Const(2))
}

func (c counter) iterations(loop *ir.Op) *ir.Value {
	if loop.Is(scf.While) {
		return c.iterationsOfWhile(loop)
	}
	lo, hi, step := loop.Arg(0), loop.Arg(1), loop.Arg(2)
	if loop.Attr("unsignedCmp") != nil && (!linear.Atom(lo).Bounds().NonNegative() || !linear.Atom(hi).Bounds().NonNegative()) {
		return nil
	}
	span, host := greatestSpan(c.Launch, lo, hi), c.Host()
	if span == nil {
		return nil
	}
	least := host.Const(1)
	if n, ok := step.ConstantInt(); ok {
		least = host.Const(max(n, 1))
	} else if step = (&bounder{Launch: c.Launch, host: host.Builder, copies: ir.Mapping{}}).onHost(step); step != nil {
		least = host.Max(arith.AsIndex(host.Builder, step), least)
	}
	return host.Trips(host.Const(0), span, least)
}

// idle returns the trips of a pass through op in which no lane is active.
func (c counter) idle(op *ir.Op) (trips int64) {
	for inner := range op.Walk() {
		if isLoop(inner) {
			trips++
		}
		trips += int64(scf2spirv.ExtraTrips(inner, c.target))
	}
	return trips
}

// detectCut makes l fail the call if its loops were cut short. Once the budget is spent every loop ends
// after one trip, so a last loop of a few trips finds out. Its bound and its result are opaque to the driver.
func detectCut(l launch.Launch, t *target.Target) {
	text := fmt.Sprintf("this kernel needs more than the %d loop iterations after which %s ends loops early, "+
		"and it cannot be resumed; give each invocation less work, or use Mesa 26 or SwiftShader", t.LoopBudget, t.Name)
	status, code := l.Status(text, l.Loc)
	b := l.End().Builder
	number := func(n int64) *ir.Value { return arith.Int(b, ir.I32, n) }
	// This is 3, since a grid that runs is not empty. Reading memory instead would be slow on a GPU.
	empty := arith.Compare(b, arith.EQ, gpu.NewID(b, gpu.GridDim, 0), arith.Idx(b, 0))
	hi := arith.Choose(b, empty, number(7), number(3))
	probe := scf.NewFor(b, number(0), hi, number(1), []*ir.Value{number(2)}, func(b *ir.Builder, _ *ir.Value, x []*ir.Value) []*ir.Value {
		return []*ir.Value{arith.Binary(b, arith.MulI, x[0], x[0])}
	})
	report(launch.If(b, arith.Compare(b, arith.NE, probe.Result(0), number(256))).Builder, status, code)
}
