package lower

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// maxIndex is the largest magnitude of an index in a kernel.
const maxIndex = math.MaxInt32

var (
	unbounded = linear.Bounds{Lo: math.MinInt64, Hi: math.MaxInt64}
	anyIndex  = linear.Bounds{Lo: -maxIndex, Hi: maxIndex}
	anySize   = linear.Bounds{Hi: maxIndex}
)

// ranges holds the bounds of the index values of a program. Unlike those of package
// linear, they take as given that sizes, ids and induction variables fit in 32 bits.
type ranges map[*ir.Value]linear.Bounds

func (r ranges) fits(v *ir.Value) bool { return r.of(v).Within(math.MinInt32, maxIndex) }

func (r ranges) of(v *ir.Value) linear.Bounds {
	bounds, ok := r[v]
	if !ok {
		if bounds = unbounded; v.Op() != nil {
			bounds = r.ofResult(v)
		} else if v.Type() == ir.Index {
			bounds = r.ofArgument(v)
		}
		r[v] = bounds
	}
	return bounds
}

func (r ranges) ofResult(v *ir.Value) linear.Bounds {
	if n, ok := v.ConstantInt(); ok {
		return linear.Bounds{Lo: n, Hi: n}
	}
	op := v.Op()
	if v.Type() != ir.Index {
		return unbounded
	}
	switch op.Def {
	case tensor.Dim, memref.Dim:
		return anySize
	case memref.ExtractStridedMetadata:
		return anyIndex
	case linalg.Index:
		for outer := op.Parent(); outer != nil; outer = outer.Parent() {
			if s, ok := linalg.AsStructured(outer); ok {
				if n := s.StaticRanges()[op.IntAttr("dim")]; n != ir.Dynamic {
					return below(n)
				}
				break
			}
		}
		return below(maxIndex)
	case arith.IndexCast:
		if width := op.Arg(0).Type().Width(); width <= 32 {
			return linear.Bounds{Lo: -1 << (width - 1), Hi: 1<<(width-1) - 1}
		}
	case arith.IndexCastUI:
		if width := op.Arg(0).Type().Width(); width < 32 {
			return below(1 << width)
		}
	case arith.Select:
		return union(r.of(op.Arg(1)), r.of(op.Arg(2)))
	case scf.If:
		return union(r.of(op.Body(0).Last().Arg(v.Index())), r.of(op.Body(1).Last().Arg(v.Index())))
	}
	switch {
	case op.Def.Dialect() == "gpu":
		return r.ofGridOp(op)
	case op.Def.Dialect() == "arith" && op.NumArgs() == 2 && op.NumResults() == 1:
		return linear.BinaryBounds(op.Def, r.of(op.Arg(0)), r.of(op.Arg(1)))
	}
	return unbounded
}

func below(n int64) linear.Bounds { return linear.Bounds{Hi: max(min(n, maxIndex), 1) - 1} }

func union(x, y linear.Bounds) linear.Bounds {
	return linear.Bounds{Lo: min(x.Lo, y.Lo), Hi: max(x.Hi, y.Hi)}
}

func (r ranges) ofGridOp(op *ir.Op) linear.Bounds {
	if launch := op.Enclosing(gpu.Launch); launch != nil {
		for group, def := range [...]*ir.OpDef{gpu.BlockID, gpu.ThreadID, gpu.GridDim, gpu.BlockDim} {
			if op.Is(def) {
				return r.of(launch.Body(0).Arg(3*group + int(gpu.Axis(op))))
			}
		}
	}
	return anySize
}

func (r ranges) ofArgument(v *ir.Value) linear.Bounds {
	op, i := v.Block().Parent(), v.Index()
	switch {
	case op.Is(scf.For) && i == 0 && !r.mayOutgrow(op):
		return between(r.of(op.Arg(0)), r.of(op.Arg(1)))
	case op.Is(scf.Parallel):
		return between(r.of(op.Arg(i)), r.of(op.Arg(len(v.Block().Args())+i)))
	case op.Is(scf.Forall):
		low, high, _ := scf.ForallBounds(op)
		if low[i].Value == nil && high[i].Value == nil {
			return between(linear.Bounds{Lo: low[i].Static}, linear.Bounds{Hi: high[i].Static})
		}
		return between(anyIndex, anyIndex)
	case op.Is(gpu.Launch):
		// The arguments are the block and thread ids, and then the sizes that bound them.
		grid, block := gpu.Sizes(op)
		size := r.of(append(grid[:], block[:]...)[i%6]).Hi
		if i < 6 {
			return below(size)
		}
		return linear.Bounds{Hi: max(min(size, maxIndex), 0)}
	case op.Is(gpu.Func):
		return anyIndex
	}
	return unbounded
}

// mayOutgrow reports whether there is reason to doubt that the counter of an scf.for fits: its last step is
// known to reach too far, or it reduces between bounds from memory, which no launch can check.
func (r ranges) mayOutgrow(loop *ir.Op) bool {
	high, step := r.of(loop.Arg(1)), r.of(loop.Arg(2))
	if step.Lo > 1 && max(high.Lo, 0) > maxIndex-step.Lo+1 {
		return true
	}
	seen := map[*ir.Value]bool{}
	var isLoaded func(v *ir.Value) bool
	isLoaded = func(v *ir.Value) bool {
		if seen[v] || !v.Type().IsIntOrIndex() || v.Type().Width() <= 32 || r.fits(v) {
			return false
		}
		seen[v] = true
		op := v.Op()
		if op == nil {
			_, isElement := linalg.AsStructured(v.Block().Parent())
			return isElement
		}
		return op.Is(tensor.Extract, memref.Load) || slices.ContainsFunc(op.Args(), isLoaded)
	}
	return loop.NumResults() > 0 && slices.ContainsFunc(loop.Args()[:3], isLoaded)
}

// between returns the range of an induction variable. It fits, unless a bound is known not to.
func between(low, high linear.Bounds) linear.Bounds {
	if low.Lo > maxIndex || low.Hi < -maxIndex || high.Lo > maxIndex || high.Hi < -maxIndex {
		return unbounded
	}
	from := max(low.Lo, -maxIndex)
	return linear.Bounds{Lo: from, Hi: max(from, min(high.Hi, maxIndex)-1)}
}
