package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Tiling says how [Tile] and [TileAndFuse] cut ops into tiles.
type Tiling struct {
	// Sizes has the size of a tile in each loop. A loop stays whole if its size is 0, missing, or not below its range.
	Sizes []int64
	// Interchange lists loops from the outermost to the innermost. The others follow in their own order.
	Interchange []int
	// Parallel runs the tiles that are independent in an scf.parallel, or on tensors in an scf.forall.
	Parallel bool
	// Only, if set, is the name of the ops to tile, such as "linalg.matmul".
	Only string
}

func (t Tiling) check() error {
	if len(t.Sizes) > 0 && slices.Min(t.Sizes) < 0 {
		return fmt.Errorf("a tile size is negative in %v", t.Sizes)
	}
	for i, loop := range t.Interchange {
		if loop < 0 || slices.Contains(t.Interchange[:i], loop) {
			return fmt.Errorf("the interchange %v is not a list of distinct loops", t.Interchange)
		}
	}
	return nil
}

// Tile replaces each structured op under root by loops around the same op on slices of its operands.
// Calling it again tiles the tiles. A loop stays whole where tiling it could change the result.
//
//	scf.for %i = 0 to 100 step 8 {
//	  %n = arith.minsi 8, 100 - %i
//	  linalg.copy ins(memref.subview %a[%i] [%n]) outs(memref.subview %b[%i] [%n])
//	}
func Tile(root *ir.Op, t Tiling) error { return t.apply(root, (*tiler).run) }

// apply visits the ops from last to first, so that a consumer can take its producers with it.
func (t Tiling) apply(root *ir.Op, run func(*tiler)) (err error) {
	defer pass.Recover("linalg-tile", &err)
	if err := t.check(); err != nil {
		return err
	}
	views, aliased := view.NewCache(), view.GivenAliases(root)
	for _, op := range slices.Backward(slices.Collect(root.Walk())) {
		if op.Block() == nil || op.NumResults() == 0 && aliased[op.Enclosing(funcs.Func)] {
			continue // it was fused, or its buffers may be one
		}
		if s, ok := AsStructured(op); ok && (t.Only == "" || t.Only == op.Name()) && s.reorderable(views) {
			run(&tiler{Structured: s, Tiling: t, views: views, loops: t.loopsOf(s)})
		}
	}
	rewrite.RemoveDead(root)
	return nil
}

// loopsOf returns the loops of s to tile, the outermost first.
func (t Tiling) loopsOf(s *Structured) (loops []int) {
	ranges := s.StaticRanges()
	if !s.movable() {
		return nil
	}
	order := slices.Clone(t.Interchange)
	for loop := range ranges {
		if !slices.Contains(order, loop) {
			order = append(order, loop)
		}
	}
	for _, loop := range order {
		if loop >= min(len(ranges), len(t.Sizes)) || t.Sizes[loop] == 0 || ranges[loop] != ir.Dynamic && ranges[loop] <= t.Sizes[loop] {
			continue
		}
		if s.sliceable(loop) && s.keepsOrder(loop) {
			loops = append(loops, loop)
		}
	}
	return loops
}

// tiler builds the loops over the tiles of one op.
type tiler struct {
	*Structured
	Tiling
	views  *view.Cache
	loops  []int
	ranges []shaped.Mixed
	tile   []*span
}

// tileBody emits the op for the current tile, whose outputs are parts of dests.
type tileBody func(b *ir.Builder, dests []*ir.Value) *ir.Op

func (t *tiler) run() {
	body := func(b *ir.Builder, dests []*ir.Value) *ir.Op { return t.sliced(b, dests, t.tile) }
	if t.Parallel {
		t.independentFirst(t.Outputs, body)
	} else {
		t.replace(t.Outputs, false, body)
	}
}

// independentFirst builds the loops whose tiles are independent around body, and then tiles its op along the others.
func (t *tiler) independentFirst(dests []*ir.Value, body tileBody) {
	rest := &tiler{Structured: t.Structured, Tiling: t.Tiling, loops: slices.DeleteFunc(slices.Clone(t.loops), t.separates)}
	t.loops = t.independentLoops()
	t.replace(dests, t.Parallel, func(b *ir.Builder, dests []*ir.Value) *ir.Op {
		rest.Structured, _ = AsStructured(body(b, dests))
		return rest.Op
	})
	rest.Parallel = false
	rest.run()
}

func (t *tiler) independentLoops() []int {
	return slices.DeleteFunc(slices.Clone(t.loops), func(loop int) bool { return !t.separates(loop) })
}

// sliced emits the op on what a tile reaches of its inputs and of dests.
func (s *Structured) sliced(b *ir.Builder, dests []*ir.Value, tile []*span) *ir.Op {
	parts := slices.Concat(s.Inputs, dests)
	for i, v := range parts {
		parts[i] = s.part(b, i, v, tile)
	}
	return s.cloneOn(b, parts, tile)
}

// replace puts loops in the place of the op, if there are any to build. dests stand for its outputs.
func (t *tiler) replace(dests []*ir.Value, parallel bool, body tileBody) {
	if len(t.loops) == 0 {
		return
	}
	b := ir.Before(t.Op)
	t.ranges, t.tile = make([]shaped.Mixed, len(t.Iterators)), make([]*span, len(t.Iterators))
	for _, loop := range t.loops {
		t.ranges[loop] = t.rangeOf(b, loop)
	}
	var results []*ir.Value
	switch {
	case !parallel:
		results = t.sequentially(b, t.loops, dests, body)
	case t.Op.NumResults() == 0:
		t.inParallel(b, dests, body)
	default:
		results = t.forall(b, dests, body)
	}
	t.Op.ReplaceWith(results...)
}

// enter makes the tile of a loop the one that starts at iv.
func (t *tiler) enter(b *ir.Builder, loop int, iv *ir.Value) {
	size, whole := shaped.Static(t.Sizes[loop]), t.ranges[loop]
	if size.Static > 1 && (whole.Static == ir.Dynamic || whole.Static%size.Static != 0) {
		size = shaped.Dynamic(arith.Binary(b, arith.MinSI, arith.Binary(b, arith.SubI, whole.Emit(b), iv), size.Emit(b)))
	}
	t.tile[loop] = &span{shaped.Dynamic(iv), size}
}

// sequentially emits an scf.for for each of loops, and returns the tensors that dests become.
func (t *tiler) sequentially(b *ir.Builder, loops []int, dests []*ir.Value, body tileBody) []*ir.Value {
	if len(loops) == 0 {
		results := slices.Clone(body(b, dests).Results())
		for i, v := range results {
			if operand := len(t.Inputs) + i; t.cutsOperand(operand, t.tile) {
				results[i] = tensor.NewInsertSlice(b, v, dests[i], t.box(b, operand, dests[i], t.tile))
			}
		}
		return results
	}
	loop := loops[0]
	return forEach(b, arith.Idx(b, 0), t.ranges[loop].Emit(b), t.Sizes[loop], dests,
		func(b *ir.Builder, iv *ir.Value, dests []*ir.Value) []*ir.Value {
			t.enter(b, loop, iv)
			return t.sequentially(b, loops[1:], dests, body)
		})
}

// forEach emits an scf.for that carries dests if they are tensors, and returns its results.
func forEach(b *ir.Builder, lo, hi *ir.Value, step int64, dests []*ir.Value,
	body func(b *ir.Builder, iv *ir.Value, dests []*ir.Value) []*ir.Value) []*ir.Value {
	if len(tensorTypes(dests)) > 0 {
		return scf.NewFor(b, lo, hi, arith.Idx(b, step), dests, body).Results()
	}
	scf.NewFor(b, lo, hi, arith.Idx(b, step), nil, func(b *ir.Builder, iv *ir.Value, _ []*ir.Value) []*ir.Value {
		body(b, iv, dests)
		return nil
	})
	return nil
}

func (t *tiler) inParallel(b *ir.Builder, dests []*ir.Value, body tileBody) {
	var lo, hi, step []*ir.Value
	for _, loop := range t.loops {
		lo, hi, step = append(lo, arith.Idx(b, 0)), append(hi, t.ranges[loop].Emit(b)), append(step, arith.Idx(b, t.Sizes[loop]))
	}
	scf.NewParallel(b, lo, hi, step, func(b *ir.Builder, ivs []*ir.Value) {
		for i, loop := range t.loops {
			t.enter(b, loop, ivs[i])
		}
		body(b, dests)
	})
}

func (t *tiler) forall(b *ir.Builder, dests []*ir.Value, body tileBody) []*ir.Value {
	var hi, step []shaped.Mixed
	for _, loop := range t.loops {
		hi, step = append(hi, t.ranges[loop]), append(step, shaped.Static(t.Sizes[loop]))
	}
	return scf.NewForall(b, hi, step, dests, func(b, inserts *ir.Builder, ivs, shared []*ir.Value) {
		for i, loop := range t.loops {
			t.enter(b, loop, ivs[i])
		}
		for i, v := range body(b, shared).Results() {
			t.box(b, len(t.Inputs)+i, shared[i], t.tile).New(inserts, tensor.ParallelInsertSlice, nil, v, shared[i])
		}
	}).Results()
}
