package kernel

import (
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

// SplitReductions cuts each long reduction that may be regrouped, and that has too few results to keep the given number of workgroups busy:
//
//	out += x[r]    =>    partial[g] += x[g*chunk + r];  out += partial[g];  out += x[rest]
//
// A product is cut into as many parts as depthParts says.
func SplitReductions(root *ir.Op, groups int, depthParts func(*Kernel) int64) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			if s, ok := linalg.AsStructured(op); !ok || !slices.Contains(s.Iterators, linalg.Reduction) {
				continue
			}
			k := New(op, views)
			if k == nil || !k.Stages[0].Reduces || k.Stages[0].Combiner == nil {
				continue
			}
			if parts := depthParts(k); parts > 1 {
				split(k.Stages[0], views, parts, int(parts))
			} else if k.Points(k.Outer(), 1<<20) < float64(k.enoughRows(groups)) {
				k.splitRows(views, groups)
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

// longRow returns how many points a row must have to be worth splitting.
func (c *Combiner) longRow() int64 {
	if c.Ordered() {
		return 16 * leastRun
	}
	return 4 * leastChunk
}

// splitRows splits the only stage of k, if its rows are long.
func (k *Kernel) splitRows(views *view.Cache, groups int) {
	switch stage, points := k.Stages[0], k.Points(k.Inner(), 1<<20); {
	case points < float64(stage.Combiner.longRow()):
	case stage.Combiner.Ordered():
		// Lanes that took turns would break the order, so each gets a part.
		split(stage, views, int64(min(points/leastRun, float64(64*groups))), groups)
	default:
		split(stage, views, int64(min(points/leastChunk, float64(16*groups))), groups)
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

func split(s *Stage, views *view.Cache, parts int64, groups int) {
	loop := cutLoop(s, groups)
	for i, m := range s.Maps {
		if (m.UsesDim(loop) || i >= len(s.Inputs)) && !projects(m, s.Op.Arg(i).Type().Shape()) {
			return
		}
	}
	for other, size := range s.StaticRanges() {
		// A dynamic loop may leave every part without a point.
		if size == ir.Dynamic && other != loop && s.Iterators[other] == linalg.Reduction && s.Combiner.identityMayWin() {
			return
		}
	}
	terms := s.Excerpt(s.Body().Args()[:len(s.Inputs)], s.Combiner.Terms, true)
	defer terms.Op.Erase()
	sp := splitter{s.Structured, s.Combiner, ir.Before(s.Op), views, loop, func(b *ir.Builder, inputs []*ir.Value, index func(int) *ir.Value) []*ir.Value {
		return s.Combiner.Start(b, terms.Inline(b, inputs, index))
	}}
	last := sp.run(chunkSize(s.StaticRanges()[loop], parts))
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
		sp.rest(count.Scale(chunk), rest)
	}
	sp.Op.Erase()
	return merge
}

// kept returns the loops of the first output, in its order. The states of the parts are laid out by them.
func (sp splitter) kept() (loops []int) {
	for _, e := range sp.Maps[len(sp.Inputs)].Results {
		if loop, ok := e.AsDim(); ok {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (sp splitter) size(loop int) linear.Expr {
	operand, dim := sp.RangeSource(loop)
	return sp.views.Of(sp.Op.Arg(operand)).Sizes[dim]
}

// merge applies the states of the parts to the outputs.
func (sp splitter) merge(partials []*ir.Value) *ir.Op {
	kept := sp.kept()
	loops, renamed := len(kept)+1, slices.Repeat([]*ir.AffineExpr{ir.Dim(0)}, len(sp.Iterators))
	for i, loop := range kept {
		renamed[loop] = ir.Dim(1 + i)
	}
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(loops)}, len(partials))
	for _, m := range sp.Maps[len(sp.Inputs):] {
		maps = append(maps, m.Compose(ir.Map(loops, 0, renamed...)))
	}
	iterators := append([]linalg.Iterator{linalg.Reduction}, make([]linalg.Iterator, len(kept))...)
	return linalg.NewGeneric(sp.b, partials, sp.Outputs, maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.combiner.Merge(b, args[len(partials):], args[:len(partials)])
	})
}

// chunkSize returns how many trips of a loop each part takes.
func chunkSize(trips, parts int64) int64 {
	const guess, wholeVectors = 1 << 20, 256
	if trips == ir.Dynamic {
		trips = guess
	}
	chunk := trips / min(parts, trips)
	if chunk > wholeVectors {
		return chunk - chunk%wholeVectors
	}
	return chunk
}

// inputs returns the op's inputs, with cut applied to those that the loop walks along their dimension dim.
func (sp splitter) inputs(cut func(v *view.View, dim int)) (ins []*ir.Value) {
	for i, in := range sp.Inputs {
		if dim := slices.IndexFunc(sp.Maps[i].Results, func(e *ir.AffineExpr) bool { return e.UsesDim(sp.loop) }); dim >= 0 {
			v := sp.views.Of(in)
			v.Sizes, v.Strides = slices.Clone(v.Sizes), slices.Clone(v.Strides)
			cut(&v, dim)
			in = v.Emit(sp.b, v.Type())
		}
		ins = append(ins, in)
	}
	return ins
}

// body returns one that takes a point into its outputs, for loops that are shifted by some number and that reach the original loop at start.
func (sp splitter) body(shift int, start func(b *ir.Builder) linear.Expr) func(*ir.Builder, []*ir.Value) []*ir.Value {
	return func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.combiner.Merge(b, args[len(sp.Inputs):], sp.state(b, args[:len(sp.Inputs)], func(loop int) *ir.Value {
			index := linear.Atom(linalg.NewIndex(b, loop+shift))
			if loop == sp.loop {
				index = index.Add(start(b))
			}
			return index.Emit(b)
		}))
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
	ins := sp.inputs(func(v *view.View, dim int) {
		v.Sizes[dim] = linear.Const(chunk)
		v.Sizes, v.Strides = slices.Insert(v.Sizes, 0, count), slices.Insert(v.Strides, 0, v.Strides[dim].Scale(chunk))
	})
	loops := len(sp.Iterators) + 1
	var maps []*ir.AffineMap
	for i, m := range slices.Concat(sp.Maps[:len(ins)], slices.Repeat([]*ir.AffineMap{ir.Projection(loops-1, sp.kept()...)}, len(partials))) {
		results := m.Compose(ir.Map(loops, 0, ir.IdentityMap(loops).Results[1:]...)).Results
		if m.UsesDim(sp.loop) || i >= len(sp.Inputs) {
			results = append([]*ir.AffineExpr{ir.Dim(0)}, results...)
		}
		maps = append(maps, ir.Map(loops, 0, results...))
	}
	linalg.NewGeneric(sp.b, ins, partials, maps, append([]linalg.Iterator{linalg.Parallel}, sp.Iterators...),
		sp.body(1, func(b *ir.Builder) linear.Expr { return linear.Atom(linalg.NewIndex(b, 0)).Scale(chunk) }))
	return partials
}

// rest reduces what the chunks leave, straight onto the outputs.
func (sp splitter) rest(start, size linear.Expr) {
	ins := sp.inputs(func(v *view.View, dim int) {
		v.Offset, v.Sizes[dim] = v.Offset.Add(linear.Mul(sp.b, start, v.Strides[dim])), size
	})
	linalg.NewGeneric(sp.b, ins, sp.Outputs, sp.Maps, sp.Iterators, sp.body(0, func(*ir.Builder) linear.Expr { return start }))
}
