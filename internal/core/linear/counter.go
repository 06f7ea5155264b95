package linear

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// Counter is a value of an scf.while that moves by a constant from each trip to the next, towards a limit that
// it must be short of for a trip to be made. The loop may have other reasons to end sooner.
type Counter struct {
	// Index is its position among the operands of the loop, and Arg its value in the second region.
	Index int
	Arg   *ir.Value
	Step  int64
	// Test compares it with Limit, which it may equal if Inclusive is set.
	Test                *ir.Op
	Limit               *ir.Value
	Inclusive, Unsigned bool
}

// CounterOf finds the counter of a whole scf.while.
func CounterOf(loop *ir.Op) (c Counter, ok bool) {
	before, after := loop.Body(0), loop.Body(1)
	var going, again facts
	going.assume(before.Last().Arg(0), true)
	for i, arg := range before.Args() {
		if holds, known := going.of(arg); known {
			again.assume(after.Last().Arg(i), holds)
		}
	}
	for _, f := range going.list {
		c.Test = f.v.DefinedBy(arith.CmpI)
		for side := 0; side < 2 && c.Test != nil && c.Test.IntAttr("predicate") >= int64(arith.SLT); side++ {
			own := c.Test.Arg(side)
			at := slices.Index(before.Last().Args()[1:], own)
			if own.Op() != nil || own.Block() != before || at < 0 {
				continue
			}
			p := arith.Predicate(c.Test.IntAttr("predicate"))
			c.Index, c.Arg, c.Limit, c.Unsigned = own.Index(), after.Arg(at), c.Test.Arg(1-side), p >= arith.ULT
			c.Inclusive = slices.Contains([]arith.Predicate{arith.SLE, arith.SGE, arith.ULE, arith.UGE}, p) == f.holds
			below := slices.Contains([]arith.Predicate{arith.SLT, arith.SLE, arith.ULT, arith.ULE}, p) == f.holds == (side == 0)
			if c.Step, ok = again.distance(c.Arg, after.Last().Arg(c.Index)); ok && c.Step != 0 && c.Step > 0 == below {
				return c, true
			}
		}
	}
	return Counter{}, false
}

// Stops reports whether the counter cannot wrap round past its limit.
func (c Counter) Stops(r *Ranges) bool {
	beyond := max(c.Step, -c.Step)
	if !c.Inclusive {
		beyond--
	}
	room := BoundsOfType(c.Limit.Type())
	if c.Unsigned {
		room.Lo = 0
	}
	if c.Step > 0 {
		room.Hi -= beyond
	} else {
		room.Lo += beyond
	}
	return beyond == 0 || r.Of(c.Limit).Within(room.Lo, room.Hi)
}

// Orderly reports whether the counter stops, and whether it may be read as signed.
func (c Counter) Orderly(r *Ranges) bool {
	return c.Stops(r) && (!c.Unsigned || r.Of(c.Limit).NonNegative() && r.Of(c.First()).NonNegative())
}

// First returns the value that the counter starts with.
func (c Counter) First() *ir.Value { return c.Arg.Block().Parent().Arg(c.Index) }

// bounds returns the range of an orderly counter in the trips that are made.
func (c Counter) bounds(r *Ranges) Bounds {
	first, limit, short := r.Of(c.First()), r.Of(c.Limit), int64(1)
	if c.Inclusive {
		short = 0
	}
	switch {
	case c.Step > 0 && limit.Hi > first.Lo:
		return Bounds{first.Lo, limit.Hi - short}
	case c.Step < 0 && limit.Lo < first.Hi:
		return Bounds{limit.Lo + short, first.Hi}
	}
	return first
}

// facts are conditions whose outcomes are taken as given, with some of what follows from them.
type facts struct{ list []fact }

type fact struct {
	v     *ir.Value
	holds bool
}

func (f *facts) assume(v *ir.Value, holds bool) {
	if len(f.list) > fuel || slices.Contains(f.list, fact{v, holds}) {
		return
	}
	f.list = append(f.list, fact{v, holds})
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
			taken := facts{[]fact{{cond, i == 0}, {negated(cond), i != 0}}}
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
	if i := slices.IndexFunc(f.list, func(given fact) bool { return given.v == v }); i >= 0 {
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
