package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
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

// splitter holds what the ops of a split reduction share.
type splitter struct {
	*linalg.Structured
	combiner *Combiner
	b        *ir.Builder
	views    *view.Cache
	loop     int
	// state returns that of a point, given the arguments of the body for its inputs.
	state func(b *ir.Builder, inputs []*ir.Value, index func(loop int) *ir.Value) []*ir.Value
}

// newSplitter also returns an op that holds the terms, which the caller must erase.
func newSplitter(s *Stage, c *Combiner, views *view.Cache, loop int) (splitter, *ir.Op) {
	terms := s.Excerpt(s.Body().Args()[:len(s.Inputs)], c.Terms, true)
	return splitter{s.Structured, c, ir.Before(s.Op), views, loop, func(b *ir.Builder, inputs []*ir.Value, index func(int) *ir.Value) []*ir.Value {
		return c.Start(b, terms.Inline(b, inputs, index))
	}}, terms.Op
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

// run replaces the op by parts of chunk trips each, and returns the op that merges their states.
func (sp splitter) run(chunk int64) *ir.Op {
	size := sp.size(sp.loop)
	count := linear.FloorDiv(sp.b, size, linear.Const(chunk))
	partials := sp.partials(count, chunk)
	merge := sp.merge(partials)
	if rest := size.Sub(count.Scale(chunk)); !rest.Is(0) {
		ins := sp.from(len(sp.Inputs), count.Scale(chunk), rest)
		linalg.NewGeneric(sp.b, ins, sp.Outputs, sp.Maps, sp.Iterators, sp.body(0, func(*ir.Builder) linear.Expr { return count.Scale(chunk) }))
	}
	sp.Op.Erase()
	return merge
}

// kept returns the parallel loops of the first output, in its order. The states of the parts are laid out by them.
func (sp splitter) kept() (loops []int) {
	for _, e := range sp.Maps[len(sp.Inputs)].Results {
		if loop, ok := e.AsDim(); ok && loop != sp.loop {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (sp splitter) size(loop int) linear.Expr {
	operand, dim := sp.RangeSource(loop)
	return sp.views.Of(sp.Op.Arg(operand)).Sizes[dim]
}

// overParts returns the map of an output for an op whose loops are the parts, and then those that are kept.
func (sp splitter) overParts(m *ir.AffineMap) *ir.AffineMap {
	kept, renamed := sp.kept(), slices.Repeat([]*ir.AffineExpr{ir.Dim(0)}, len(sp.Iterators))
	for i, loop := range kept {
		renamed[loop] = ir.Dim(1 + i)
	}
	return m.Compose(ir.Map(len(kept)+1, 0, renamed...))
}

// merge applies the states of the parts to the outputs.
func (sp splitter) merge(partials []*ir.Value) *ir.Op {
	loops := len(sp.kept()) + 1
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(loops)}, len(partials))
	for _, m := range sp.Maps[len(sp.Inputs):] {
		maps = append(maps, sp.overParts(m))
	}
	iterators := append([]linalg.Iterator{linalg.Reduction}, make([]linalg.Iterator, loops-1)...)
	return linalg.NewGeneric(sp.b, partials, sp.Outputs, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.combiner.Merge(b, args[len(partials):], args[:len(partials)])
	})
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

// operands returns the op's first n, with cut applied to those that the loop walks along their dimension dim.
func (sp splitter) operands(n int, cut func(v *view.View, dim int)) []*ir.Value {
	operands := sp.Operands()[:n]
	for i, operand := range operands {
		if dim := slices.IndexFunc(sp.Maps[i].Results, func(e *ir.AffineExpr) bool { return e.UsesDim(sp.loop) }); dim >= 0 {
			v := sp.views.Of(operand)
			v.Sizes, v.Strides = slices.Clone(v.Sizes), slices.Clone(v.Strides)
			cut(&v, dim)
			operands[i] = v.Emit(sp.b, v.Type())
		}
	}
	return operands
}

// from returns the first n operands for some trips of the loop.
func (sp splitter) from(n int, start, size linear.Expr) []*ir.Value {
	return sp.operands(n, func(v *view.View, dim int) {
		v.Offset, v.Sizes[dim] = v.Offset.Add(linear.Mul(sp.b, start, v.Strides[dim])), size
	})
}

// inParts returns the first n operands and their maps for an op with a new first loop, over count chunks.
func (sp splitter) inParts(n int, count linear.Expr, chunk int64) (operands []*ir.Value, maps []*ir.AffineMap) {
	operands = sp.operands(n, func(v *view.View, dim int) {
		v.Sizes[dim] = linear.Const(chunk)
		v.Sizes, v.Strides = slices.Insert(v.Sizes, 0, count), slices.Insert(v.Strides, 0, v.Strides[dim].Scale(chunk))
	})
	for _, m := range sp.Maps[:n] {
		maps = append(maps, afterParts(m, m.UsesDim(sp.loop)))
	}
	return operands, maps
}

// afterParts returns m with a new first loop, which is also its first result if the operand is cut.
func afterParts(m *ir.AffineMap, cut bool) *ir.AffineMap {
	loops := m.Dims + 1
	results := m.Compose(ir.Map(loops, 0, ir.IdentityMap(loops).Results[1:]...)).Results
	if cut {
		results = append([]*ir.AffineExpr{ir.Dim(0)}, results...)
	}
	return ir.Map(loops, 0, results...)
}

// stateMap is the map of the parts' states, for the loops of [splitter.inParts].
func (sp splitter) stateMap() *ir.AffineMap {
	return afterParts(ir.Projection(len(sp.Iterators), sp.kept()...), true)
}

// index gives the op's own loops in a body whose loops are shifted by some number, and that reaches the cut one at start.
func (sp splitter) index(b *ir.Builder, shift int, start func(b *ir.Builder) linear.Expr) func(loop int) *ir.Value {
	return func(loop int) *ir.Value {
		index := linear.Atom(linalg.NewIndex(b, loop+shift))
		if loop == sp.loop {
			index = index.Add(start(b))
		}
		return index.Emit(b)
	}
}

// body returns one that takes a point into its outputs.
func (sp splitter) body(shift int, start func(b *ir.Builder) linear.Expr) func(*ir.Builder, []*ir.Value) []*ir.Value {
	return func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.combiner.Merge(b, args[len(sp.Inputs):], sp.state(b, args[:len(sp.Inputs)], sp.index(b, shift, start)))
	}
}

// partials reduces count chunks, each to results of its own, with a new first loop over the chunks.
func (sp splitter) partials(count linear.Expr, chunk int64) (partials []*ir.Value) {
	sizes := []shaped.Mixed{shaped.Of(count.Emit(sp.b))}
	for _, loop := range sp.kept() {
		sizes = append(sizes, shaped.Of(sp.size(loop).Emit(sp.b)))
	}
	shape, dynamic := shaped.Split(sizes)
	for i, identity := range sp.combiner.Identity() {
		t := ir.MemRefType(arith.TypeOf(identity), shape...)
		partials = append(partials, memref.NewAlloc(sp.b, t, dynamic...))
		linalg.NewGeneric(sp.b, nil, partials[i:], []*ir.AffineMap{ir.IdentityMap(t.Rank())}, make([]linalg.Iterator, t.Rank()),
			func(b *ir.Builder, _ []*ir.Value) []*ir.Value {
				return []*ir.Value{arith.Const(b, identity)}
			})
	}
	ins, maps := sp.inParts(len(sp.Inputs), count, chunk)
	maps = append(maps, slices.Repeat([]*ir.AffineMap{sp.stateMap()}, len(partials))...)
	linalg.NewGeneric(sp.b, ins, partials, maps, append([]linalg.Iterator{linalg.Parallel}, sp.Iterators...),
		sp.body(1, func(b *ir.Builder) linear.Expr { return linear.Atom(linalg.NewIndex(b, 0)).Scale(chunk) }))
	return partials
}
