package linear

import (
	"math"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// MaxSize bounds a dimension of a buffer and an axis of a grid. The plan checks it.
const MaxSize = math.MaxInt32

// maxLanes bounds the invocations of a workgroup whose size must be constant.
const maxLanes = 1 << 20

// Ranges is the range analysis: a table of the bounds of integers, each proved from its definition when first asked for.
// An index has 64 bits, and all arithmetic wraps. The only axioms are [MaxSize] and the absence of undefined behaviour.
// A fact stays true as long as rewrites keep what its value means.
type Ranges struct {
	// Given, if set, supplies the facts that the caller knows, or will check at run time.
	Given func(v *ir.Value) (Bounds, bool)

	// Loops has it look into the values that loops carry. No loop may then be under construction.
	Loops bool
	known map[*ir.Value]Bounds
	// limit, if not zero, is how many values the table may look into. visited counts them.
	limit, visited int
}

// Glance returns a table for one question, whose cost must not grow with the program.
func Glance() *Ranges { return &Ranges{limit: 4 * fuel} }

// Bounds returns the range of e that the nearest definitions prove. A pass with many questions keeps a [Ranges].
func (e Expr) Bounds() Bounds { return Glance().OfSum(e) }

// OfSum returns the range of e, which is that of an int64 if it may overflow.
func (r *Ranges) OfSum(e Expr) Bounds {
	sum := Bounds{e.C, e.C}
	for _, t := range e.Terms {
		sum = sum.add(r.Of(t.V).mul(Bounds{t.K, t.K}))
	}
	return sum
}

// Of returns the range of v.
func (r *Ranges) Of(v *ir.Value) Bounds {
	if c, ok := v.ConstantInt(); ok {
		return Bounds{c, c}
	}
	bounds, ok := r.known[v]
	if ok {
		return bounds
	}
	whole := BoundsOfType(v.Type())
	if r.visited++; r.limit > 0 && r.visited > r.limit || !v.Type().IsIntOrIndex() || v.Type().Width() > 64 {
		return whole
	}
	if r.Given != nil {
		bounds, ok = r.Given(v)
	}
	switch {
	case ok:
	case v.Op() == nil:
		bounds = r.ofArgument(v)
	default:
		bounds = r.ofResult(v)
	}
	if !bounds.Within(whole.Lo, whole.Hi) {
		bounds = whole
	}
	r.remember(v, bounds)
	return bounds
}

func (r *Ranges) remember(v *ir.Value, bounds Bounds) {
	if r.known == nil {
		r.known = map[*ir.Value]Bounds{}
	}
	r.known[v] = bounds
}

// Decides reports whether op is a comparison of integers whose outcome their ranges tell, and returns that.
func (r *Ranges) Decides(op *ir.Op) (holds, known bool) {
	if !op.Is(arith.CmpI) || !op.Arg(0).Type().IsIntOrIndex() || op.Arg(0).Type().Width() > 64 {
		return false, false
	}
	p, t := arith.Predicate(op.IntAttr("predicate")), op.Arg(0).Type()
	x, y := r.Of(op.Arg(0)), r.Of(op.Arg(1))
	if p == arith.EQ || p == arith.NE {
		return p == arith.NE, x.Hi < y.Lo || y.Hi < x.Lo
	}
	at := func(a, b int64) bool { return p.Func(t)(t.IntBits(a), t.IntBits(b), 0) != 0 }
	return at(x.Lo, y.Hi), at(x.Lo, y.Hi) == at(x.Hi, y.Lo) && (p < arith.ULT || x.NonNegative() && y.NonNegative())
}

// ofResult returns the range that v would have if it could not wrap.
func (r *Ranges) ofResult(v *ir.Value) Bounds {
	op := v.Op()
	switch op.Def {
	case tensor.Dim:
		if op.Arg(0).Op() != nil {
			return Bounds{0, math.MaxInt64} // the tensor may never get a buffer, whose size would be checked
		}
		return Bounds{0, MaxSize}
	case memref.Dim, gpu.GridDim, gpu.BlockDim:
		return Bounds{0, MaxSize}
	case gpu.BlockID, gpu.ThreadID:
		return Below(MaxSize)
	case gpu.LaneID, gpu.SubgroupID, gpu.SubgroupSize, gpu.NumSubgroups:
		return Bounds{0, maxLanes}
	case arith.IndexCast, arith.ExtSI, arith.TruncI:
		return r.Of(op.Arg(0))
	case arith.IndexCastUI, arith.ExtUI:
		from, width := r.Of(op.Arg(0)), op.Arg(0).Type().Width()
		if !from.NonNegative() && width < v.Type().Width() {
			return Bounds{0, math.MaxInt64 >> (63 - width)}
		}
		return from
	case arith.Select:
		return r.Of(op.Arg(1)).union(r.Of(op.Arg(2)))
	case scf.For, scf.While:
		return r.ofCarried(op, v)
	case scf.If:
		return r.ofYielded(op.Body(0), v).union(r.ofYielded(op.Body(1), v))
	}
	switch {
	case op.Name() == "linalg.index":
		return Below(MaxSize)
	case op.NumArgs() == 2 && op.NumResults() == 1 && op.Def.Dialect() == "arith" && op.Arg(0).Type() == v.Type():
		return binaryBounds(op.Def, v.Type().Width(), r.Of(op.Arg(0)), r.Of(op.Arg(1)))
	}
	return anything
}

// ofYielded returns the range of what branch gives for result, unless a pass is halfway through changing the two.
func (r *Ranges) ofYielded(branch *ir.Block, result *ir.Value) Bounds {
	if branch == nil || !branch.Last().Is(scf.Yield) || branch.Last().NumArgs() != result.Op().NumResults() {
		return anything
	}
	return r.Of(branch.Last().Arg(result.Index()))
}

func (r *Ranges) ofArgument(v *ir.Value) Bounds {
	op, i := v.Block().Parent(), v.Index()
	switch {
	case op.Is(scf.For) && i == 0:
		lo, hi := r.Of(op.Arg(0)), r.Of(op.Arg(1))
		if op.Attr("unsignedCmp") == nil || hi.NonNegative() && lo.NonNegative() {
			return counterBounds(lo, hi, r.Of(op.Arg(2)))
		}
	case op.Is(scf.For, scf.While):
		return r.ofCarried(op, v)
	case op.Is(scf.Parallel):
		rank := len(v.Block().Args())
		return counterBounds(r.Of(op.Arg(i)), r.Of(op.Arg(rank+i)), r.Of(op.Arg(2*rank+i)))
	case op.Is(scf.Forall) && v.Type() == ir.Index:
		lo, hi, step := scf.ForallBounds(op)
		return counterBounds(r.OfSum(OfMixed(lo[i])), r.OfSum(OfMixed(hi[i])), r.OfSum(OfMixed(step[i])))
	case op.Is(gpu.Launch):
		// The arguments are the block and thread ids, and then the sizes that bound them.
		grid, block := gpu.Sizes(op)
		size := min(r.Of(append(grid[:], block[:]...)[i%6]).Hi, MaxSize)
		if i < 6 {
			return Below(size)
		}
		return Below(size + 1)
	}
	return anything
}

func counterBounds(lo, hi, step Bounds) Bounds {
	if hi.Hi <= lo.Lo {
		return Bounds{lo.Lo, lo.Lo}
	}
	last := hi.Hi - 1
	if lo.Lo == lo.Hi && step.Lo == step.Hi && step.Lo > 0 {
		last -= int64(uint64(last-lo.Lo) % uint64(step.Lo))
	}
	return Bounds{lo.Lo, last}
}

// Exact reports whether op is a sum, a product or a cast whose result is that of unbounded integers.
func (r *Ranges) Exact(op *ir.Op) bool {
	switch {
	case op.Is(arith.IndexCastUI, arith.ExtUI) && !r.Of(op.Arg(0)).NonNegative():
		return false
	case !op.Is(arith.AddI, arith.SubI, arith.MulI) && !isCast(op):
		return false
	}
	whole, ideal := BoundsOfType(op.Result(0).Type()), r.ofResult(op.Result(0))
	if isCast(op) {
		return ideal.Within(whole.Lo, whole.Hi) && max(op.Arg(0).Type().Width(), op.Result(0).Type().Width()) <= 64
	}
	return ideal.Within(whole.Lo, whole.Hi) && ideal != anything
}

func isCast(op *ir.Op) bool {
	return op.Is(arith.IndexCast, arith.IndexCastUI, arith.ExtSI, arith.ExtUI, arith.TruncI)
}

// Sum is [Of], but sees only through arithmetic that cannot wrap. Unlike that of Of, its result may be divided and compared.
func (r *Ranges) Sum(v *ir.Value) Expr {
	return Through(v, func(op *ir.Op) bool { return !isCast(op) && r.Exact(op) })
}

// Span returns the most by which hi can exceed lo, and MaxInt64 for anything more.
// Besides their ranges, it uses what the two have in common: from t to min(t + 32, n) it is 32.
func (r *Ranges) Span(lo, hi *ir.Value) int64 {
	const minima = 4
	return r.span(lo, hi, minima)
}

func (r *Ranges) span(lo, hi *ir.Value, minima int) int64 {
	from, to := r.Of(lo).Lo, r.Of(hi).Hi
	if to <= from {
		return 0
	}
	span := int64(min(uint64(to-from), math.MaxInt64))
	// The distance equals this sum but for wrapping, and so is the sum itself whenever both are positive.
	if gap := r.OfSum(Of(hi).Sub(Of(lo))); gap.NonNegative() {
		span = min(span, gap.Hi)
	} else if gap := r.OfSum(r.Sum(hi).Sub(r.Sum(lo))); r.Of(hi).sub(r.Of(lo)) != anything {
		span = min(span, max(gap.Hi, 0))
	}
	if op := hi.DefinedBy(arith.MinSI); op != nil && minima > 0 {
		span = min(span, r.span(lo, op.Arg(0), minima-1), r.span(lo, op.Arg(1), minima-1))
	}
	return span
}

// OfMixed returns m as a constant or as one term.
func OfMixed(m shaped.Mixed) Expr {
	if m.Value != nil {
		return Atom(m.Value)
	}
	return Const(m.Static)
}
