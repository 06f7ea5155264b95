package tile

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// pickPrice is that of choosing one element of a texel.
const pickPrice = 10

// GatherThroughTexels makes the scalar loads in the parallel loops under root fetch a whole texel, on targets where
// even that is cheaper. It covers what tiling does not: gathers, padding and hand-written loops. Buffers must be flat.
func GatherThroughTexels(root *ir.Op, t *target.Target) {
	if launch.TexelViews(t) == 0 || t.Prices.TexelLoad+pickPrice >= t.Prices.Load {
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
		case op.Attr(launch.TexelAttr) != nil:
			viewed[view.Root(op.Arg(0))] = true
		case !op.Has(ir.NoEffects) && !op.Has(ir.ReadOnly):
			for _, v := range slices.DeleteFunc(op.Args(), func(v *ir.Value) bool { return !v.Type().IsMemRef() }) {
				written[view.Root(v)] = true
			}
		}
	}
	for _, load := range loads {
		flat, root := load.Arg(0), view.Root(load.Arg(0))
		fits := !root.DefinedIn(loop) && schedule.Vectorizable(root.Type().Elem()) && schedule.FitsTexels(root.Type(), t) && (viewed[root] || len(viewed) < launch.TexelViews(t))
		for other := range written {
			fits = fits && !view.MayOverlap(root, other)
		}
		if fits {
			b, index := ir.Before(load), load.Arg(1)
			load.ReplaceWith(pickFromTexel(b, loadVector(b, flat, texelStart(b, index, width), true), index))
			viewed[root] = true
		}
	}
}

// texelStart rounds index down to a multiple of size, which is a power of two.
func texelStart(b *ir.Builder, index *ir.Value, size int64) *ir.Value {
	return arith.Binary(b, arith.MulI, arith.Binary(b, arith.ShRUI, index, log2(b, size)), arith.Idx(b, size))
}

func log2(b *ir.Builder, n int64) *ir.Value {
	return arith.Idx(b, int64(bits.TrailingZeros64(uint64(n))))
}

// pickFromTexel returns the element at index, given the texel v that holds it.
func pickFromTexel(b *ir.Builder, v, index *ir.Value) *ir.Value {
	elements := unpack(b, v)
	for half := len(elements) / 2; half > 0; half /= 2 {
		elements = chooseAll(b, hasBit(b, index, int64(half)), elements[half:], elements[:half])
	}
	return elements[0]
}
