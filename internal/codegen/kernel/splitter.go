package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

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

// afterParts returns m with a new first loop, which is also its first result if the operand is cut.
func afterParts(m *ir.AffineMap, cut bool) *ir.AffineMap {
	loops := m.Dims + 1
	results := m.Compose(ir.Map(loops, 0, ir.IdentityMap(loops).Results[1:]...)).Results
	if cut {
		results = append([]*ir.AffineExpr{ir.Dim(0)}, results...)
	}
	return ir.Map(loops, 0, results...)
}
