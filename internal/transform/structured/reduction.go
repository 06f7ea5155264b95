package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const partialResults = "fill_op:ops... split_op:ops combining_op:ops loop:ops"

var _ = define(rewriter{
	name: "tile_reduction_using_for", results: partialResults,
	syntax: "{target} {?}reduction_dims = {attr reduction_dims}{/} by tile_sizes = {attr tile_sizes} {attrs} : {functype}",
	lists:  "reduction_dims tile_sizes",
	run:    func(s *step) error { return s.tileReduction(scf.For) },
})

var _ = define(rewriter{
	name: "tile_reduction_using_forall", results: partialResults,
	syntax: "{target} {?}reduction_dims = {attr reduction_dims}{/} by {?}num_threads = {ints num_threads}{/} {?}tile_sizes = {ints tile_sizes}{/}" +
		" {?}mapping = {attr mapping}{/} {attrs} : {functype}",
	lists: "reduction_dims",
	run:   func(s *step) error { return s.tileReduction(scf.Forall) },
})

// checkRegroups says why the terms of each output cannot be combined in groups, if they cannot.
func checkRegroups(op *linalg.Structured) error {
	for i := range op.Outputs {
		if combiner, _ := op.Combiner(i); combiner == nil {
			return fmt.Errorf("needs output %d to be updated by one associative and commutative op, such as an addition or a maximum", i)
		}
	}
	if err := op.Reorderable(); err != nil {
		return fmt.Errorf("cannot regroup the reduction: %w", err)
	}
	return nil
}

// newIdentity fills a tensor with what leaves one output of op unchanged.
func newIdentity(b *ir.Builder, op *linalg.Structured, output int, empty *ir.Value) *ir.Op {
	combiner, _ := op.Combiner(output)
	return newFill(b, arith.Const(b, arith.Identity(combiner, empty.Type().Elem())), empty)
}

// combine emits the op that updates one output of op.
func combine(b *ir.Builder, op *linalg.Structured, output int, x, sum *ir.Value) *ir.Value {
	combiner := b.Clone(op.Body().Last().Arg(output).Op(), ir.Mapping{})
	combiner.SetArgs(x, sum)
	return combiner.Result(0)
}

// partial tiles a reduction so that each output gains a last dimension for each split loop. Those are reduced after the loops.
// In an scf.for they have an element for each point of a tile, and in an scf.forall one for each tile.
type partial struct {
	*linalg.Structured
	split []int
	// cyclic, if any, deal the tiles to the trips of an scf.forall in turn.
	cyclic []linalg.Cut
}

func (s *step) tileReduction(def *ir.OpDef) error {
	op, err := s.onTensors()
	if err != nil {
		return err
	}
	sizes, counts := s.list("tile_sizes"), s.list("num_threads")
	if all := slices.Concat(sizes, counts); max(len(sizes), len(counts)) > op.Loops() || len(all) > 0 && slices.Min(all) < 0 {
		return fmt.Errorf("needs at most %d sizes, none of them negative", op.Loops())
	}
	if n := s.Op.NumResults(); n != 4 && n != 2*len(op.Outputs)+2 {
		return fmt.Errorf("needs %d results for an op with %d outputs", 2*len(op.Outputs)+2, len(op.Outputs))
	}
	p, nest := &partial{Structured: op}, linalg.Nest{Def: def, Cuts: cutsOf(perm.UpTo(op.Loops()), shaped.Statics(sizes...), shaped.Statics(counts...))}
	if err := p.choose(nest, s.list("reduction_dims")); err != nil {
		return err
	}
	if err := s.prepare(op, nest); err != nil {
		return err
	}
	nest = nest.Measure(s.b, op)
	var fills, merges []*ir.Op
	var dests, results []*ir.Value
	for i, out := range op.Outputs {
		sizes := linalg.Sizes(s.b, out)
		for _, c := range nest.Cuts {
			if slices.Contains(p.split, c.Loop) && def == scf.For {
				sizes = append(sizes, c.Size)
			} else if slices.Contains(p.split, c.Loop) {
				sizes = append(sizes, c.Count)
			}
		}
		fills = append(fills, newIdentity(s.b, op, i, tensor.EmptyOf(s.b, out.Type().Elem(), sizes)))
		dests = append(dests, fills[i].Result(0))
	}
	var inner *ir.Op
	tiled := nest.Build(s.b, dests, make([]*linalg.Span, op.Loops()), func(b *ir.Builder, dests []*ir.Value, tile []*linalg.Span) (piece linalg.Piece) {
		if def == scf.For {
			piece = p.pointwise(b, dests, tile)
		} else {
			piece = p.tilewise(b, dests, tile, nest)
		}
		inner = piece.Op
		return piece
	})
	s.mapLoops(tiled)
	for i, out := range op.Outputs {
		dims := perm.Int64s(perm.UpTo(dests[i].Type().Rank())[out.Type().Rank():])
		merges = append(merges, linalg.NewReduce(s.b, tiled.Results[i], out, dims, func(b *ir.Builder, x, sum *ir.Value) *ir.Value { return combine(b, op, i, x, sum) }))
		results = append(results, merges[i].Result(0))
	}
	s.target.ReplaceWith(results...)
	groups := [][]*ir.Op{fills, {inner}, merges, tiled.Loops[:1]}
	if s.Op.NumResults() > len(groups) {
		groups = slices.Collect(slices.Chunk(slices.Concat(groups...), 1))
	}
	for i, ops := range groups {
		s.AddOps(i, ops...)
	}
	return nil
}

// choose finds the loops to split: the cut ones among dims, or among all reduction loops.
func (p *partial) choose(nest linalg.Nest, dims []int64) error {
	for _, loop := range dims {
		if loop < 0 || loop >= int64(p.Loops()) || p.Iterators[loop] != linalg.Reduction {
			return fmt.Errorf("has %d among its reduction_dims, which is not a reduction loop", loop)
		}
	}
	for _, c := range nest.Cuts {
		switch {
		case p.Iterators[c.Loop] == linalg.Reduction && (len(dims) == 0 || slices.Contains(dims, int64(c.Loop))):
			if slices.ContainsFunc(p.Maps[len(p.Inputs):], func(m *ir.AffineMap) bool { return m.UsesDim(c.Loop) }) {
				return fmt.Errorf("cannot split loop %d, along which an output moves", c.Loop)
			}
			if p.split = append(p.split, c.Loop); c.Size.Static != 0 && c.Count.Static != 0 {
				p.cyclic = append(p.cyclic, c)
			}
		case nest.Def == scf.Forall && !p.Separates(c.Loop):
			return fmt.Errorf("cannot run the tiles of loop %d at once, as it is not among the reduction_dims", c.Loop)
		}
	}
	if p.split == nil {
		return errors.New("needs a size other than 0 for a reduction loop")
	}
	return checkRegroups(p.Structured)
}

// boxOf returns the part of the partial result of an output that a tile updates. extra gives its span in each new dimension.
func (p *partial) boxOf(b *ir.Builder, output int, tile []*linalg.Span, extra func(span *linalg.Span) (offset, size shaped.Mixed)) shaped.Slice {
	box := p.Box(b, len(p.Inputs)+output, tile)
	for _, loop := range p.split {
		offset, size := extra(tile[loop])
		box = shaped.Box(append(box.Offsets, offset), append(box.Sizes, size))
	}
	return box
}

// inputs returns what a tile reaches of each input.
func (p *partial) inputs(b *ir.Builder, tile []*linalg.Span) []*ir.Value {
	ins := slices.Clone(p.Inputs)
	for i := range ins {
		ins[i] = p.Part(b, i, tile)
	}
	return ins
}

func (p *partial) pointwise(b *ir.Builder, dests []*ir.Value, tile []*linalg.Span) (piece linalg.Piece) {
	operands, maps, its := p.inputs(b, tile), slices.Clone(p.Maps), slices.Clone(p.Iterators)
	for i, dest := range dests {
		box := p.boxOf(b, i, tile, func(span *linalg.Span) (offset, size shaped.Mixed) { return offset, span.Size })
		operands, piece.Parts = append(operands, linalg.NewSlice(b, dest, box, box.Shape())), append(piece.Parts, linalg.Part{Box: box})
		m := &maps[len(p.Inputs)+i]
		*m = ir.Map(p.Loops(), 0, slices.Concat((*m).Results, ir.Projection(p.Loops(), p.split...).Results)...)
	}
	for _, loop := range p.split {
		its[loop] = linalg.Parallel
	}
	piece.Op = inherit(p.OverIndices(b, withOperands(p.Structured, operands, maps, its), func(b *ir.Builder, loop int) *ir.Value {
		if tile[loop] == nil {
			return linalg.NewIndex(b, loop)
		}
		return linear.Atom(linalg.NewIndex(b, loop)).Add(linalg.Expr(tile[loop].Offset)).Emit(b)
	}), p.Op)
	for i, v := range piece.Op.Results() {
		piece.Parts[i].Value = v
	}
	return piece
}

func (p *partial) tilewise(b *ir.Builder, dests []*ir.Value, tile []*linalg.Span, outer linalg.Nest) (piece linalg.Piece) {
	var sums []*ir.Value
	for i, dest := range dests {
		box := p.boxOf(b, i, tile, func(span *linalg.Span) (offset, size shaped.Mixed) {
			return shaped.Dynamic(span.Trip), shaped.Static(1)
		})
		sums = append(sums, linalg.NewSlice(b, dest, box, box.Shape()[:p.Outputs[i].Type().Rank()]))
		piece.Parts = append(piece.Parts, linalg.Part{Box: box})
	}
	update := func(b *ir.Builder, sums []*ir.Value, tile []*linalg.Span) (inner linalg.Piece) {
		piece.Op = p.CloneOn(b, append(p.inputs(b, tile), sums...), tile)
		for _, v := range piece.Op.Results() {
			inner.Parts = append(inner.Parts, linalg.Part{Value: v, Whole: true})
		}
		return inner
	}
	turns := linalg.Nest{Def: scf.For}
	for _, c := range p.cyclic {
		first := product(b, shaped.Dynamic(tile[c.Loop].Trip), c.Size)
		whole := outer.Cuts[slices.IndexFunc(outer.Cuts, func(o linalg.Cut) bool { return o.Loop == c.Loop })].Range
		turns.Cuts = append(turns.Cuts, linalg.Cut{Loop: c.Loop, Size: c.Size, Range: whole, First: first, Step: product(b, c.Size, c.Count)})
	}
	if turns.Cuts == nil {
		sums = update(b, sums, tile).Insert(b, sums)
	} else {
		sums = turns.Build(b, sums, slices.Clone(tile), update).Results
	}
	for i, v := range sums {
		piece.Parts[i].Value = v
	}
	return piece
}
