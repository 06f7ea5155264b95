package kernel

import (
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

// SplitReductions cuts each long associative reduction that has too few results to keep the given number of workgroups busy:
//
//	out += x[r]    =>    partial[g] += x[g*chunk + r];  out += x[rest];  out += partial[g]
func SplitReductions(root *ir.Op, groups int) {
	views := view.NewCache()
	for _, block := range hostBlocks(root) {
		for op := range block.Ops() {
			k := New(op, views)
			if k == nil || !k.Stages[0].Reduces || k.Stages[0].Combiners == nil {
				continue
			}
			// Results that lie side by side go to the lanes of one workgroup.
			results, points := k.Points(k.Outer(), 1<<20), k.Points(k.Inner(), 1<<20)
			if results < float64(4*groups) && points >= 4*leastChunk {
				split(k.Stages[0], views, int64(min(points/leastChunk, float64(16*groups))), groups)
			}
		}
	}
}

// splitter holds what the three ops of a split reduction share.
type splitter struct {
	*Stage
	b     *ir.Builder
	views *view.Cache
	loop  int
}

func split(s *Stage, views *view.Cache, parts int64, groups int) {
	ranges := s.StaticRanges()
	// Cutting the outermost long loop leaves each part contiguous.
	loop := -1
	for i, it := range slices.Backward(s.Iterators) {
		if it == linalg.Reduction && (loop < 0 || ranges[i] == ir.Dynamic || ranges[i] >= min(int64(groups), ranges[loop]) && ranges[loop] != ir.Dynamic) {
			loop = i
		}
	}
	for i, m := range s.Maps {
		if _, ok := m.Projected(); !ok && (m.UsesDim(loop) || i >= len(s.Inputs)) || i >= len(s.Inputs) && !s.Op.Arg(i).Type().IsStatic() {
			return
		}
	}
	operand, dim := s.RangeSource(loop)
	size := views.Of(s.Op.Arg(operand)).Sizes[dim]
	chunk := chunkSize(ranges[loop], parts)
	sp := splitter{s, ir.Before(s.Op), views, loop}
	count := linear.FloorDiv(sp.b, size, linear.Const(chunk))
	partials := sp.partials(count, chunk)
	if rest := size.Sub(count.Scale(chunk)); !rest.Is(0) {
		sp.rest(count.Scale(chunk), rest)
	}
	for i, partial := range partials {
		rank := partial.Type().Rank()
		iterators := append([]linalg.Iterator{linalg.Reduction}, make([]linalg.Iterator, rank-1)...)
		maps := []*ir.AffineMap{ir.IdentityMap(rank), ir.Map(rank, 0, ir.IdentityMap(rank).Results[1:]...)}
		linalg.NewGeneric(sp.b, []*ir.Value{partial}, s.Outputs[i:i+1], maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
			return []*ir.Value{arith.Binary(b, s.Combiners[i], args[1], args[0])}
		})
	}
	s.Op.Erase()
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

// body returns the op's body, for loops that are shifted by some number and that reach the original loop at start.
func (sp splitter) body(shift int, start func(b *ir.Builder) linear.Expr) func(*ir.Builder, []*ir.Value) []*ir.Value {
	return func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.Inline(b, args, func(loop int) *ir.Value {
			index := linear.Atom(linalg.NewIndex(b, loop+shift))
			if loop == sp.loop {
				index = index.Add(start(b))
			}
			return index.Emit(b)
		})
	}
}

// partials reduces count chunks, each to results of its own, with a new first loop over the chunks.
func (sp splitter) partials(count linear.Expr, chunk int64) (partials []*ir.Value) {
	parts, dynamic := count.C, []*ir.Value(nil)
	if !count.IsConst() {
		parts, dynamic = ir.Dynamic, []*ir.Value{count.Emit(sp.b)}
	}
	for i, out := range sp.Outputs {
		t := ir.MemRefType(out.Type().Elem(), append([]int64{parts}, out.Type().Shape()...)...)
		partials = append(partials, memref.NewAlloc(sp.b, t, dynamic...))
		linalg.NewGeneric(sp.b, nil, partials[i:], []*ir.AffineMap{ir.IdentityMap(t.Rank())}, make([]linalg.Iterator, t.Rank()),
			func(b *ir.Builder, _ []*ir.Value) []*ir.Value {
				return []*ir.Value{arith.Const(b, arith.Identity(sp.Combiners[i], t.Elem()))}
			})
	}
	ins := sp.inputs(func(v *view.View, dim int) {
		v.Sizes[dim] = linear.Const(chunk)
		v.Sizes, v.Strides = slices.Insert(v.Sizes, 0, count), slices.Insert(v.Strides, 0, v.Strides[dim].Scale(chunk))
	})
	loops := len(sp.Iterators) + 1
	var maps []*ir.AffineMap
	for i, m := range sp.Maps {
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
