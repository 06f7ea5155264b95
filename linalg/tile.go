package linalg

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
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
	views *view.Cache
	loops []int
}

func (t *tiler) run() {
	if t.Parallel {
		t.rest(t.independent(nil))
	} else {
		t.nest(scf.For, t.loops).Replace(t.Structured, nil)
	}
}

func (t *tiler) nest(def *ir.OpDef, loops []int) Nest {
	n := Nest{Def: def, Stepping: true}
	for _, loop := range loops {
		n.Cuts = append(n.Cuts, Cut{Loop: loop, Size: shaped.Static(t.Sizes[loop])})
	}
	return n
}

// independent builds the loops whose tiles are independent.
func (t *tiler) independent(body TileBody) Tiled {
	def := scf.For
	if t.Parallel && t.Op.NumResults() > 0 {
		def = scf.Forall
	} else if t.Parallel {
		def = scf.Parallel
	}
	return t.nest(def, t.independentLoops()).Replace(t.Structured, body)
}

// rest tiles what independent has made along the other loops.
func (t *tiler) rest(tiled Tiled) {
	inner, _ := AsStructured(tiled.Op)
	t.nest(scf.For, slices.DeleteFunc(slices.Clone(t.loops), t.Separates)).Replace(inner, nil)
}

func (t *tiler) independentLoops() []int {
	return slices.DeleteFunc(slices.Clone(t.loops), func(loop int) bool { return !t.Separates(loop) })
}
