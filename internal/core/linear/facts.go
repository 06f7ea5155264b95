package linear

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// facts are conditions whose outcomes are taken as given, with some of what follows from them.
type facts struct{ list []Fact }

// Fact is a condition and its outcome.
type Fact struct {
	v     *ir.Value
	holds bool
}

// Implied returns some of what follows from the outcome of a condition.
func Implied(cond *ir.Value, holds bool) []Fact {
	var f facts
	f.assume(cond, holds)
	return f.list
}

// Orders returns the value that the fact puts v below or above, or nil.
func (f Fact) Orders(v *ir.Value) (other *ir.Value, below, inclusive, unsigned bool) {
	op := f.v.DefinedBy(arith.CmpI)
	if op == nil || !slices.Contains(op.Args(), v) || op.IntAttr("predicate") < int64(arith.SLT) {
		return nil, false, false, false
	}
	p, side := arith.Predicate(op.IntAttr("predicate")), slices.Index(op.Args(), v)
	less := slices.Contains([]arith.Predicate{arith.SLT, arith.SLE, arith.ULT, arith.ULE}, p)
	orEqual := slices.Contains([]arith.Predicate{arith.SLE, arith.SGE, arith.ULE, arith.UGE}, p)
	return op.Arg(1 - side), less == f.holds == (side == 0), orEqual == f.holds, p >= arith.ULT
}

func (f *facts) assume(v *ir.Value, holds bool) {
	if len(f.list) > fuel || slices.Contains(f.list, Fact{v, holds}) {
		return
	}
	f.list = append(f.list, Fact{v, holds})
	switch op := v.Op(); {
	case op.Is(arith.AndI) && holds, op.Is(arith.OrI) && !holds:
		f.assume(op.Arg(0), holds)
		f.assume(op.Arg(1), holds)
	case negated(v) != nil:
		f.assume(negated(v), !holds)
	default:
		cond, sides := choiceOf(v)
		for i := range sides {
			// A side that would give the other outcome was not taken.
			taken := facts{[]Fact{{cond, i == 0}, {negated(cond), i != 0}}}
			if outcome, known := taken.of(sides[i]); known && outcome != holds {
				f.assume(cond, i != 0)
				f.assume(sides[1-i], holds)
			}
		}
	}
}

func (f *facts) of(v *ir.Value) (holds, known bool) { return f.within(v, 8) }

func (f *facts) within(v *ir.Value, depth int) (holds, known bool) {
	if n, ok := v.ConstantInt(); ok {
		return n != 0, v.Type() == ir.I1
	}
	if i := slices.IndexFunc(f.list, func(given Fact) bool { return given.v == v }); i >= 0 {
		return f.list[i].holds, true
	}
	switch op := v.Op(); {
	case depth == 0:
	case negated(v) != nil:
		holds, known = f.within(negated(v), depth-1)
		return !holds, known
	case op.Is(arith.AndI, arith.OrI):
		x, knownX := f.within(op.Arg(0), depth-1)
		y, knownY := f.within(op.Arg(1), depth-1)
		return x, knownX && knownY && x == y
	}
	return false, false
}

// distance returns by how much to is above from, under the facts.
func (f *facts) distance(from, to *ir.Value) (n int64, ok bool) {
	for range fuel {
		cond, sides := choiceOf(to)
		switch op := to.Op(); {
		case to == from:
			return n, to.Type().IntValue(to.Type().IntBits(n)) == n
		case cond != nil:
			holds, known := f.of(cond)
			if to = sides[1-arith.Bit(holds)]; !known {
				return 0, false
			}
		case op.Is(arith.AddI, arith.SubI):
			step, constant := op.Arg(1).ConstantInt()
			if !constant || step < -math.MaxInt32 || step > math.MaxInt32 {
				return 0, false
			}
			if op.Is(arith.SubI) {
				step = -step
			}
			to, n = op.Arg(0), n+step
		default:
			return 0, false
		}
	}
	return 0, false
}

// negated returns x if v is the condition "not x", and otherwise nil.
func negated(v *ir.Value) *ir.Value {
	if op := v.DefinedBy(arith.XOrI); op != nil && v.Type() == ir.I1 {
		if n, _ := op.Arg(1).ConstantInt(); n != 0 {
			return op.Arg(0)
		}
	}
	return nil
}

// choiceOf returns the condition of a select or a whole scf.if, and what v is where that holds and where not. They are nil for any other value.
func choiceOf(v *ir.Value) (cond *ir.Value, sides []*ir.Value) {
	switch op := v.Op(); {
	case op.Is(arith.Select):
		return op.Arg(0), op.Args()[1:]
	case op.Is(scf.If):
		return op.Arg(0), []*ir.Value{op.Body(0).Last().Arg(v.Index()), op.Body(1).Last().Arg(v.Index())}
	}
	return nil, nil
}
