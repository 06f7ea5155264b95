package linear

import (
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
		for at, own := range before.Last().Args()[1:] {
			limit, below, inclusive, unsigned := f.Orders(own)
			if limit == nil || own.Op() != nil || own.Block() != before {
				continue
			}
			c = Counter{Index: own.Index(), Arg: after.Arg(at), Test: f.v.Op(), Limit: limit, Inclusive: inclusive, Unsigned: unsigned}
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
