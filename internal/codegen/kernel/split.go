package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// leastChunk is the fewest points that are worth a workgroup of their own.
const leastChunk = 1 << 14

// leastRun is the fewest points that are worth an invocation of their own.
const leastRun = 256

// guessedPoints stands for a dynamic size.
const guessedPoints = 1 << 20

// Splitting says how the reductions for a target are cut into parts.
type Splitting struct {
	// Groups is how many workgroups are to be kept busy.
	Groups int
	// DynamicRun, unless it is 0, bounds the points that one invocation takes of a dynamic loop.
	DynamicRun int64
	// DepthParts returns into how many parts a product is cut.
	DepthParts func(*Kernel) int64
}

// SplitReductions cuts each long reduction that may be regrouped, and that has too few results to keep the workgroups busy:
//
//	out += x[r]    =>    partial[g] += x[g*chunk + r];  out += partial[g];  out += x[rest]
func SplitReductions(root *ir.Op, how Splitting) {
	views := view.NewCache()
	expandWelfords(root, views)
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			if s, ok := linalg.AsStructured(op); !ok || !slices.Contains(s.Iterators, linalg.Reduction) {
				continue
			}
			k := New(op, views)
			if k == nil || k.Stages[0].longRow() == 0 {
				continue
			}
			if parts := how.DepthParts(k); parts > 1 {
				split(k.Stages[0], views, parts, Splitting{Groups: int(parts)})
			} else if k.Points(k.Outer(), guessedPoints) < float64(k.enoughRows(how.Groups)) {
				k.splitRows(views, how)
			}
		}
	}
}

// enoughRows returns how many results keep the given number of workgroups busy. Where runs must keep their order, a row has but one lane.
func (k *Kernel) enoughRows(groups int) int64 {
	if slices.ContainsFunc(k.Stages, func(s *Stage) bool { return s.Combiner != nil && s.Combiner.Ordered() }) && k.Points(k.Inner(), leastChunk) >= leastChunk {
		return int64(16 * groups)
	}
	return int64(4 * groups)
}

// longRow returns how many points a row must have to be worth splitting, or 0 if the stage cannot be split.
func (s *Stage) longRow() int64 {
	switch {
	case s.scanCombiner() != nil:
		return longScan
	case !s.Reduces || s.Combiner == nil:
		return 0
	case s.Combiner.Ordered():
		return 16 * leastRun
	}
	return 4 * leastChunk
}

// splitRows splits the only stage of k, if its rows are long.
func (k *Kernel) splitRows(views *view.Cache, how Splitting) {
	switch stage, points := k.Stages[0], k.Points(k.Inner(), guessedPoints); {
	case stage.longRow() == 0 || points < float64(stage.longRow()):
	case stage.scans():
		splitScan(stage, views, int64(min(points/leastScanRun, max(float64(64*how.Groups)/k.Points(k.Outer(), 1), 32))), int64(points), how)
	case stage.Combiner.Ordered():
		// Lanes that took turns would break the order, so each gets a part.
		split(stage, views, int64(min(points/leastRun, float64(64*how.Groups))), how)
	default:
		split(stage, views, int64(min(points/leastChunk, float64(16*how.Groups))), how)
	}
}

// canCut reports whether the outputs, and the inputs that a loop walks, have a dimension for each of their loops.
func (s *Stage) canCut(loop int) bool {
	for i, m := range s.Maps {
		if (m.UsesDim(loop) || i >= len(s.Inputs)) && !projects(m, s.Op.Arg(i).Type().Shape()) {
			return false
		}
	}
	return true
}

func split(s *Stage, views *view.Cache, parts int64, how Splitting) {
	loop := cutLoop(s, how.Groups)
	if !s.canCut(loop) {
		return
	}
	for other, size := range s.StaticRanges() {
		// A dynamic loop may leave every part without a point.
		if size == ir.Dynamic && other != loop && s.Iterators[other] == linalg.Reduction && s.Combiner.identityMayWin() {
			return
		}
	}
	sp, terms := newSplitter(s, s.Combiner, views, loop)
	defer terms.Erase()
	chunk := chunkSize(s.StaticRanges()[loop], parts)
	if s.Combiner.Ordered() && chunk >= leastRun {
		chunk = staggered(how.runLength(s.StaticRanges()[loop], parts, guessedPoints))
	}
	last := sp.run(chunk)
	if states := last.Arg(0).Type().Shape()[0]; states != ir.Dynamic {
		parts = states
	}
	// One invocation merges the states of an ordered reduction, so many of them take another round.
	if s.Combiner.Ordered() && parts > 4*leastRun {
		sp.Structured, _ = linalg.AsStructured(last)
		sp.b, sp.loop = ir.Before(last), 0
		sp.state = func(_ *ir.Builder, inputs []*ir.Value, _ func(int) *ir.Value) []*ir.Value { return inputs }
		sp.run(int64(math.Sqrt(float64(parts))))
	}
}

// staggered shortens runs that would put lanes whole pages apart, where they share one set of the cache. In long runs that costs more than a launch for the rest.
func staggered(run int64) int64 {
	const page, long, line = 1024, 8192, 16
	if run >= long && run%page == 0 {
		return run - line
	}
	return run
}

// cutLoop returns the outermost long reduction loop, which leaves each part contiguous. Only the very first keeps the points in order.
func cutLoop(s *Stage, groups int) int {
	ranges, loop := s.StaticRanges(), -1
	for i, it := range slices.Backward(s.Iterators) {
		if it != linalg.Reduction {
			continue
		}
		if loop < 0 || ranges[i] == ir.Dynamic || s.Combiner.Ordered() && ranges[i] > 1 || ranges[i] >= min(int64(groups), ranges[loop]) && ranges[loop] != ir.Dynamic {
			loop = i
		}
	}
	return loop
}

// chunkSize returns how many trips of a loop each part takes.
func chunkSize(trips, parts int64) int64 {
	const wholeVectors = 256
	if trips == ir.Dynamic {
		trips = guessedPoints
	}
	chunk := trips / min(parts, trips)
	if chunk > wholeVectors {
		return chunk - chunk%wholeVectors
	}
	return chunk
}

// runLength is [chunkSize] for parts that have one invocation each. A length that leaves no rest saves a launch.
func (how Splitting) runLength(trips, parts, guess int64) int64 {
	const line = 16
	if trips == ir.Dynamic {
		return min(max(line, guess/parts/line*line), cmp.Or(how.DynamicRun, math.MaxInt64))
	}
	length := max(line, trips/parts/line*line)
	for shorter := length; shorter > length/2; shorter -= line {
		if trips%shorter == 0 {
			return shorter
		}
	}
	return length
}
