package loops

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

var _ = define("transform.loop.pipeline", "transformed:ops", pipeline)

// pipeline has each trip do the reads of a later one, and carry their values until that comes.
func pipeline(c *transform.Call, target *ir.Op) error {
	l, ok := asCounted(target)
	if !ok || !target.Is(scf.For) {
		return c.Fail(target, "needs a signed scf.for")
	}
	b := ir.Before(target)
	trips, known := l.trips(b)
	early, reads := earlyOps(l)
	if !known || trips == 0 || len(reads) == 0 {
		return c.Fail(target, "failed to pipeline: it needs constant bounds, and reads that no trip's write or carried value affects")
	}
	ahead := int64(1)
	if slices.ContainsFunc(reads, func(v *ir.Value) bool { return v.Type().IsVector() }) {
		ahead = transform.Number(c.Op, "read_latency", 10) / max(transform.Number(c.Op, "iteration_interval", 1), 1)
	}
	if ahead = min(max(ahead, 1), trips); ahead > maxUnrolled/size(target) {
		return c.Fail(target, "would make more than the limit of %d ops", maxUnrolled)
	}
	fetch := func(b *ir.Builder, iv *ir.Value) []*ir.Value {
		m := ir.Mapping{l.iv(): iv}
		cloneAll(b, early, m)
		return m.GetAll(reads)
	}
	late := slices.DeleteFunc(slices.Collect(l.Body(0).Ops()), func(op *ir.Op) bool { return op.NumResults() == 1 && slices.Contains(reads, op.Result(0)) })
	// finish runs a trip on the carried values and the oldest reads that follow them, and returns those that are left.
	finish := func(b *ir.Builder, iv *ir.Value, state []*ir.Value) []*ir.Value {
		m, taken := ir.Mapping{l.iv(): iv}, slices.Concat(l.carried(), reads)
		m.SetAll(taken, state)
		return append(cloneAll(b, late, m), state[len(taken):]...)
	}
	lo, _, step := l.bounds(b)
	state := l.inits()
	for k := range ahead {
		state = append(state, fetch(b, l.advance(b, lo, k))...)
	}
	kernel := l.like(b, lo, l.advance(b, lo, trips-ahead), step, state)
	next := fetch(kernel.end(), l.advance(kernel.end(), kernel.iv(), ahead))
	kernel.yield(append(finish(kernel.end(), kernel.iv(), kernel.carried()), next...))
	state = kernel.Results()
	for k := trips - ahead; k < trips; k++ {
		state = finish(b, l.advance(b, lo, k), state)
	}
	target.ReplaceWith(state...)
	rewrite.RemoveDead(kernel.Op)
	c.AddOps(0, kernel.Op)
	return nil
}

// earlyOps returns the ops of a body that can run some trips early, and the values that are read among them.
func earlyOps(l counted) (early []*ir.Op, reads []*ir.Value) {
	conflicts := conflictsWith(l.Op)
	ready := map[*ir.Value]bool{l.iv(): true}
	for op := range l.Body(0).Ops() {
		if op.NumResults() != 1 || len(op.Regions()) > 0 || slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.Block() == l.Body(0) && !ready[v] }) {
			continue
		}
		if op.Effects() == ir.Pure {
			early, ready[op.Result(0)] = append(early, op), true
		} else if op.Is(memref.Load, vector.Load, vector.TransferRead) && !conflicts(op) {
			early, reads = append(early, op), append(reads, op.Result(0))
		}
	}
	return early, reads
}
