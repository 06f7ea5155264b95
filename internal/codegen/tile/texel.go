package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

const texelAttr = "spvgen.texel"

// pickPrice is that of choosing one element of a texel.
const pickPrice = 10

// GatherThroughTexels makes the scalar loads in the parallel loops under root fetch a whole texel, on targets where
// even that is cheaper. It covers what tiling does not: gathers, padding and hand-written loops. Buffers must be flat.
func GatherThroughTexels(root *ir.Op, t *target.Target) {
	if schedule.TexelViews(t) == 0 || t.Prices.TexelLoad+pickPrice >= t.Prices.Load {
		return
	}
	for loop := range root.Walk() {
		if loop.Is(scf.Parallel) && loop.Enclosing(scf.Parallel) == nil {
			gatherThroughTexels(loop, t)
		}
	}
}

func gatherThroughTexels(loop *ir.Op, t *target.Target) {
	var loads []*ir.Op
	written, viewed := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for op := range loop.Walk() {
		switch {
		case op.Is(memref.Load):
			loads = append(loads, op)
		case op.Attr(texelAttr) != nil:
			viewed[view.Root(op.Arg(0))] = true
		case !op.Has(ir.NoEffects) && !op.Has(ir.ReadOnly):
			for _, v := range slices.DeleteFunc(op.Args(), func(v *ir.Value) bool { return !v.Type().IsMemRef() }) {
				written[view.Root(v)] = true
			}
		}
	}
	for _, load := range loads {
		flat, root := load.Arg(0), view.Root(load.Arg(0))
		fits := !root.DefinedIn(loop) && schedule.FitsTexels(root.Type(), t) && (viewed[root] || len(viewed) < schedule.TexelViews(t))
		for other := range written {
			fits = fits && !view.MayOverlap(root, other)
		}
		if fits {
			b, index := ir.Before(load), load.Arg(1)
			load.ReplaceWith(pickFromTexel(b, loadVector(b, flat, texelStart(b, index), true), index))
			viewed[root] = true
		}
	}
}

func texelStart(b *ir.Builder, index *ir.Value) *ir.Value {
	return arith.Binary(b, arith.MulI, arith.Binary(b, arith.ShRUI, index, arith.Idx(b, 2)), arith.Idx(b, width))
}

// pickFromTexel returns the element at index, given the texel v that holds it.
func pickFromTexel(b *ir.Builder, v, index *ir.Value) *ir.Value {
	upper := hasBit(b, index, 2)
	pick := func(i int) *ir.Value {
		return arith.Choose(b, upper, vector.NewExtract(b, v, i+2), vector.NewExtract(b, v, i))
	}
	return arith.Choose(b, hasBit(b, index, 1), pick(1), pick(0))
}
