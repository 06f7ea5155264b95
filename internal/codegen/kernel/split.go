package kernel

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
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
			// Results that lie side by side go to the lanes of one workgroup.
			stage, results, points := k.Stages[0], k.Points(k.Outer(), 1<<20), k.Points(k.Inner(), 1<<20)
			switch parts := depthParts(k); {
			case parts > 1:
				split(stage, views, parts, int(parts))
			case results >= float64(4*groups):
			case stage.Combiner.Ordered() && points >= 16*leastRun:
				// Lanes that took turns would break the order, so each gets a part.
				split(stage, views, int64(min(points/leastRun, float64(64*groups))), groups)
			case points >= 4*leastChunk:
				split(stage, views, int64(min(points/leastChunk, float64(16*groups))), groups)
			}
		}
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
		if _, ok := m.Projected(); !ok && (m.UsesDim(loop) || i >= len(s.Inputs)) || i >= len(s.Inputs) && !s.Op.Arg(i).Type().IsStatic() {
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
	operand, dim := sp.RangeSource(sp.loop)
	size := sp.views.Of(sp.Op.Arg(operand)).Sizes[dim]
	count := linear.FloorDiv(sp.b, size, linear.Const(chunk))
	partials := sp.partials(count, chunk)
	merge := sp.merge(partials)
	if rest := size.Sub(count.Scale(chunk)); !rest.Is(0) {
		sp.rest(count.Scale(chunk), rest)
	}
	sp.Op.Erase()
	return merge
}

// merge applies the states of the parts to the outputs. The states are laid out as the first output is.
func (sp splitter) merge(partials []*ir.Value) *ir.Op {
	first, _ := sp.Maps[len(sp.Inputs)].Projected()
	loops := len(first) + 1
	maps := slices.Repeat([]*ir.AffineMap{ir.IdentityMap(loops)}, len(partials))
	for _, m := range sp.Maps[len(sp.Inputs):] {
		dims, _ := m.Projected()
		for i, loop := range dims {
			dims[i] = 1 + slices.Index(first, loop)
		}
		maps = append(maps, ir.Projection(loops, dims...))
	}
	iterators := append([]linalg.Iterator{linalg.Reduction}, make([]linalg.Iterator, len(first))...)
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
		if dims, _ := sp.Maps[i].Projected(); slices.Contains(dims, sp.loop) {
			v := sp.views.Of(in)
			v.Sizes, v.Strides = slices.Clone(v.Sizes), slices.Clone(v.Strides)
			cut(&v, slices.Index(dims, sp.loop))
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
	parts, dynamic := count.C, []*ir.Value(nil)
	if !count.IsConst() {
		parts, dynamic = ir.Dynamic, []*ir.Value{count.Emit(sp.b)}
	}
	for i, identity := range sp.combiner.Identity() {
		t := ir.MemRefType(arith.TypeOf(identity), append([]int64{parts}, sp.Outputs[0].Type().Shape()...)...)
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
	for i, m := range slices.Concat(sp.Maps[:len(ins)], slices.Repeat(sp.Maps[len(ins):][:1], len(partials))) {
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
