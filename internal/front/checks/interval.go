package checks

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// mostSteps bounds the intervals that the host computes for one kernel.
const mostSteps = 2000

// interval has the least and the greatest that an integer can be, read as signed, as indices of the host. Either may be nil.
type interval struct{ lo, hi *ir.Value }

func (r interval) closed() bool { return r.lo != nil && r.hi != nil }

// scope is the part of a kernel in which some comparisons are known to hold.
type scope struct {
	*host
	facts []linear.Fact
	known map[*ir.Value]interval
}

func (h *host) scope(block *ir.Block) *scope {
	if h.scopes[block] != nil {
		return h.scopes[block]
	}
	s := &scope{host: h, known: map[*ir.Value]interval{}}
	if op := block.Parent(); op != h.kernel {
		outer := h.scope(op.Block())
		if s = outer; op.Is(scf.If) {
			s = &scope{h, slices.Concat(outer.facts, linear.Implied(op.Arg(0), block == op.Body(0))), map[*ir.Value]interval{}}
		}
	}
	h.scopes[block] = s
	return s
}

func (s *scope) of(v *ir.Value) interval {
	r, seen := s.known[v]
	if s.steps++; seen || s.steps > mostSteps || !v.Type().IsIntOrIndex() || v.Type() == ir.I1 {
		return r
	}
	if own := s.value(v); own != nil {
		exact := arith.AsIndex(s.Builder, own)
		s.known[v] = interval{exact, exact}
		return s.known[v]
	}
	s.known[v] = r // for a fact that leads back here
	if v.DefinedIn(s.kernel) {
		r = s.derive(v)
	}
	s.known[v] = r
	for _, f := range s.facts {
		r = s.narrow(r, v, f)
	}
	s.known[v] = r
	return r
}

// narrow applies a fact to the interval of v, if it compares that.
func (s *scope) narrow(r interval, v *ir.Value, f linear.Fact) interval {
	other, below, inclusive, unsigned := f.Orders(v)
	if other == nil {
		return r
	}
	limit, gap := s.of(other), int64(1-arith.Bit(inclusive))
	switch {
	case unsigned && below && s.ranges.Of(other).NonNegative():
		r.lo = s.tighter(arith.MaxSI, r.lo, arith.Idx(s.Builder, 0))
		fallthrough
	case !unsigned && below:
		r.hi = s.tighter(arith.MinSI, r.hi, s.plus(limit.hi, -gap))
	case !unsigned:
		r.lo = s.tighter(arith.MaxSI, r.lo, s.plus(limit.lo, gap))
	}
	return r
}

func (s *scope) derive(v *ir.Value) interval {
	op := v.Op()
	if op == nil {
		return s.ofCounter(v)
	}
	var x, y interval
	if op.Is(arith.Select) {
		x, y = s.of(op.Arg(1)), s.of(op.Arg(2))
	} else if op.Def.Dialect() == "arith" && op.NumArgs() > 0 {
		x, y = s.of(op.Arg(0)), s.of(op.Arg(op.NumArgs()-1))
	}
	switch {
	case op.Is(arith.Select):
		return interval{s.both(arith.MinSI, x.lo, y.lo), s.both(arith.MaxSI, x.hi, y.hi)}
	case op.Is(arith.MinSI):
		return interval{s.both(arith.MinSI, x.lo, y.lo), s.tighter(arith.MinSI, x.hi, y.hi)}
	case op.Is(arith.MaxSI):
		return interval{s.tighter(arith.MaxSI, x.lo, y.lo), s.both(arith.MaxSI, x.hi, y.hi)}
	case op.Is(arith.IndexCast, arith.ExtSI) && v.Type().Width() >= op.Arg(0).Type().Width():
		return x
	case op.Is(arith.Constant):
		exact := arith.AsIndex(s.Builder, v)
		return interval{exact, exact}
	case op.Is(arith.AndI) && y.closed() && s.ranges.Of(op.Arg(1)).NonNegative() && s.ranges.Of(op.Arg(1)).Hi < small:
		return interval{arith.Idx(s.Builder, 0), y.hi}
	case !x.closed() || !y.closed() || v.Type().Width() < 32:
		return interval{}
	}
	r := s.arithmetic(op, s.word(x), s.word(y))
	if r.closed() && v.Type().Width() == 32 {
		s.word(r) // or it would wrap
	}
	return r
}

// arithmetic returns the interval of a result, given operands that fit in 32 bits. So nothing overflows.
func (s *scope) arithmetic(op *ir.Op, x, y interval) interval {
	zero := arith.Idx(s.Builder, 0)
	apply := func(a, b *ir.Value) *ir.Value { return arith.Binary(s.Builder, op.Def, a, b) }
	switch op.Def {
	case arith.IndexCast, arith.TruncI:
		return x
	case arith.AddI:
		return interval{apply(x.lo, y.lo), apply(x.hi, y.hi)}
	case arith.SubI:
		return interval{apply(x.lo, y.hi), apply(x.hi, y.lo)}
	case arith.MulI:
		r := interval{apply(x.lo, y.lo), apply(x.lo, y.lo)}
		for _, corner := range []*ir.Value{apply(x.lo, y.hi), apply(x.hi, y.lo), apply(x.hi, y.hi)} {
			r = interval{s.both(arith.MinSI, r.lo, corner), s.both(arith.MaxSI, r.hi, corner)}
		}
		return r
	case arith.DivSI, arith.DivUI, arith.RemSI, arith.RemUI:
		s.require(arith.SGE, x.lo, 0)
		s.require(arith.SGE, y.lo, 1)
		if op.Is(arith.RemSI, arith.RemUI) {
			return interval{zero, s.both(arith.MinSI, x.hi, s.plus(y.hi, -1))}
		}
		over := func(a, b *ir.Value) *ir.Value {
			return s.both(arith.DivSI, a, s.both(arith.MaxSI, b, arith.Idx(s.Builder, 1)))
		}
		return interval{over(x.lo, y.hi), over(x.hi, y.lo)}
	}
	return interval{}
}

// ofCounter returns the interval of an argument of a block.
func (s *scope) ofCounter(v *ir.Value) interval {
	op, i := v.Block().Parent(), v.Index()
	var first, limit *ir.Value
	switch {
	case op.Is(scf.For) && i == 0 && op.Attr("unsignedCmp") == nil:
		first, limit = op.Arg(0), op.Arg(1)
	case op.Is(scf.Parallel):
		first, limit = op.Arg(i), op.Arg(len(v.Block().Args())+i)
	case op.Is(gpu.Launch) && i < 6:
		return interval{arith.Idx(s.Builder, 0), s.plus(s.of(op.Arg(i)).hi, -1)}
	case op.Is(scf.While):
		return s.ofWhile(op, v)
	default:
		return interval{}
	}
	return interval{s.of(first).lo, s.plus(s.of(limit).hi, -1)}
}

func (s *scope) ofWhile(loop *ir.Op, v *ir.Value) interval {
	c, ok := linear.CounterOf(loop)
	if !ok || c.Arg != v || c.Unsigned || v.Type().Width() < 64 && !c.Stops(&s.ranges) {
		return interval{}
	}
	first, limit, gap := s.of(c.First()), s.of(c.Limit), int64(1-arith.Bit(c.Inclusive))
	if !limit.closed() {
		return interval{}
	}
	if s.word(limit); c.Step > 0 { // the counter then stops
		return interval{first.lo, s.plus(limit.hi, -gap)}
	}
	return interval{s.plus(limit.lo, gap), first.hi}
}

// require makes the soundness of all depend on a comparison, unless that is known to hold.
func (s *scope) require(p arith.Predicate, v *ir.Value, n int64) {
	holds := arith.Compare(s.Builder, p, v, arith.Idx(s.Builder, n))
	if outcome, known := s.ranges.Decides(holds.Op()); !known || !outcome {
		s.sound = s.and(s.sound, holds)
	}
}

// word requires that both ends of an interval fit in 32 bits. It may be empty, in code that never runs.
func (s *scope) word(r interval) interval {
	for _, end := range []*ir.Value{r.lo, r.hi} {
		s.require(arith.SGE, end, math.MinInt32)
		s.require(arith.SLE, end, math.MaxInt32)
	}
	return r
}

func (s *scope) plus(v *ir.Value, n int64) *ir.Value {
	if v == nil || n == 0 {
		return v
	}
	// This wraps only where no number is beyond v, so that the code never runs.
	return arith.Binary(s.Builder, arith.AddI, v, arith.Idx(s.Builder, n))
}

// both applies an op to two ends, of which it needs both.
func (s *scope) both(def *ir.OpDef, x, y *ir.Value) *ir.Value {
	if x == nil || y == nil {
		return nil
	}
	return arith.Binary(s.Builder, def, x, y)
}

// tighter is [scope.both] where either end will do.
func (s *scope) tighter(def *ir.OpDef, x, y *ir.Value) *ir.Value {
	return cmp.Or(s.both(def, x, y), x, y)
}
