package golang

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

// loop is any of Go's. cond may be nil.
type loop struct {
	key        any
	label      types.Object
	cond       func() *ir.Value
	body, post func()
	// own are the variables that its first clause declares. Each trip has copies of its own, which renew makes.
	own   []*variable
	renew func()
	// counts is set if post only steps one of those, and so may run after a jump too. The counter then stays the same in all invocations.
	counts bool
}

func (t *translator) loop(l loop) {
	s := t.frame.site.at([2]any{l.key, "loop"})
	t.withExit(l.key, breakExit, l.label, func() {
		if !s.rolled && l.cond != nil && t.unroll(l) {
			return
		}
		if l.cond != nil {
			t.learn(&s.rolled)
		}
		t.roll(l, s)
	})
}

// repeat emits a loop from 0 to n-1 that no jump leaves.
func (t *translator) repeat(key any, n *ir.Value, body func(i *ir.Value)) {
	t.countTo(loop{key: key}, intType, n, body)
}

// countTo completes l as a loop from 0 to n-1, in an integer type.
func (t *translator) countTo(l loop, typ types.Type, n *ir.Value, body func(i *ir.Value)) {
	counter := t.declare([2]any{l.key, "counter"}, typ, nil)
	c := &counter.cells[0]
	l.own, l.counts = []*variable{counter}, true
	l.cond = func() *ir.Value { return t.ordered(orders[token.LSS], basic(typ), c.leaf.(*ir.Value), n) }
	l.body = func() { body(c.leaf.(*ir.Value)) }
	l.post = func() { t.set(c, t.op(arith.AddI, c.leaf.(*ir.Value), t.integer(n.Type(), 1))) }
	t.loop(l)
}

// goesOn returns whether a loop makes another trip.
func (t *translator) goesOn(l loop) *ir.Value {
	if l.cond == nil {
		return t.not(t.jumped())
	}
	going := t.flag([2]any{l.key, "going"})
	t.unlessJumped(func() { t.set(going, l.cond()) })
	return going.leaf.(*ir.Value)
}

func (t *translator) trip(l loop, rolled bool) {
	t.withExit(l.key, continueExit, l.label, l.body)
	if l.renew != nil && !rolled {
		l.renew()
	}
	if l.counts && rolled {
		l.post()
	} else {
		t.unlessJumped(l.post)
	}
}

// unroll emits the trips one after another, and reports whether they were known and few enough.
// More are worth it if they index variables, which can then stay in registers.
func (t *translator) unroll(l loop) bool {
	const mostTrips, fewOps, mostOps = 64, 256, 2048
	size, known := t.size, t.known
	for trips := 0; ; trips++ {
		switch going, added := t.goesOn(l), t.size-size; {
		case going == t.truth(false):
			return true
		case going != t.truth(true), trips == mostTrips, added > mostOps, added > fewOps && t.known == known:
			return false
		}
		t.trip(l, false)
	}
}

// roll emits an scf.while that carries the cells which earlier attempts saw change.
func (t *translator) roll(l loop, s *site) {
	var carried []*cell
	var inits []*ir.Value
	for _, v := range t.variables {
		for i := range v.cells {
			c := &v.cells[i]
			if c.leaf == nil && s.adopts[c.slot] != nil {
				if base := t.latest(func(v *variable) bool { return v.site == s.adopts[c.slot] }); base != nil {
					t.set(c, t.placeOf(base).base)
				}
			}
			if first, ok := c.leaf.(*ir.Value); ok && s.carries[c.slot] {
				if first.Type().IsMemRef() {
					first = castTo(t.b, first, first.Type().WithShape(ir.Dynamic))
				}
				carried, inits = append(carried, c), append(inits, first)
			}
		}
		t.spend(len(v.cells) / 16)
	}
	op := t.b.New(scf.While, ir.TypesOf(inits), inits...)
	// part emits one of the two regions, and returns the values that it leaves in the cells.
	part := func(emit func()) (values []*ir.Value) {
		block := op.AddRegion().AddBlock(ir.TypesOf(inits)...)
		ends := t.inside(block, false, func() {
			for i, c := range carried {
				t.set(c, block.Arg(i))
			}
			emit()
		})
		for _, c := range ends.cells {
			if !slices.Contains(carried, c) {
				t.noteChange(l, s, c, ends.after[c])
			}
		}
		for i, c := range carried {
			last, ok := cmp.Or[leaf](ends.of(c), block.Arg(i)).(*ir.Value)
			if !ok || commonType(last, inits[i]) == nil {
				panic(t.cannotChoose(c.leaf, ends.of(c)))
			}
			t.checkEscape(op, last, map[*ir.Value]bool{})
			values = append(values, castTo(ir.AtEnd(block, op.Loc), last, inits[i].Type()))
		}
		return values
	}
	var going *ir.Value
	forwarded := part(func() { going = t.goesOn(l) })
	ir.AtEnd(op.Body(0), op.Loc).New(scf.Condition, nil, append([]*ir.Value{going}, forwarded...)...)
	yielded := part(func() {
		for _, e := range t.frame.exits {
			t.set(e.taken, t.truth(false))
		}
		t.trip(l, true)
	})
	ir.AtEnd(op.Body(1), op.Loc).New(scf.Yield, nil, yielded...)
	t.size += 4
	for _, v := range l.own {
		if v.buffer != nil && slices.ContainsFunc(inits, func(v *ir.Value) bool { return v.Type().IsMemRef() }) {
			panic(t.outlives())
		}
		v.home = &region{closed: true} // its cells stand for those of every trip, so no pointer to it may be left
	}
	t.finish(op, carried, l.own)
}

// noteChange deals with a cell that a loop changes to last, but does not carry.
func (t *translator) noteChange(l loop, s *site, c *cell, last leaf) {
	_, wasValue := c.leaf.(*ir.Value)
	switch _, isValue := last.(*ir.Value); {
	case wasValue && isValue:
		s.carries[c.slot], t.learnt = true, true
	case last == nil:
	case c.leaf == nil:
		base := t.someOwner(last)
		if base == nil || slices.Contains(l.own, base) || s.adopts[c.slot] != nil {
			panic(t.outlives())
		}
		s.adopts[c.slot], t.learnt = base.site, true
	default:
		panic(t.cannotChoose(c.leaf, last))
	}
}

// someOwner returns a variable that a base is or may be, or nil.
func (t *translator) someOwner(base leaf) *variable {
	v, isValue := base.(*ir.Value)
	for owner := t.owner(base); ; owner = t.owner(v) {
		switch {
		case owner != nil || !isValue:
			return owner
		case v.Op().Is(memref.Cast):
			v = v.Op().Arg(0)
		case v.Op().Is(arith.Select, scf.If, scf.For, scf.While):
			v = view.Choices(v)[0]
		default:
			return nil
		}
		t.spend(1)
	}
}

// finish leaves the results of a loop in their cells. It stops carrying what does not change, and makes an scf.for if it can.
func (t *translator) finish(op *ir.Op, carried []*cell, own []*variable) {
	before, after := op.Body(0), op.Body(1)
	for i := len(carried) - 1; i >= 0; i-- {
		first := op.Arg(i)
		forwarded, yielded := before.Last().Arg(1+i), after.Last().Arg(i)
		if forwarded != before.Arg(i) || yielded != after.Arg(i) && yielded != first {
			continue
		}
		before.Arg(i).ReplaceUses(first)
		after.Arg(i).ReplaceUses(first)
		for user, at := range map[*ir.Op]int{op: i, before.Last(): 1 + i, after.Last(): i} {
			user.SetArgs(slices.Delete(user.Args(), at, at+1)...)
		}
		before.RemoveArg(i)
		after.RemoveArg(i)
		op.RemoveResult(i)
		carried = slices.Delete(carried, i, i+1)
	}
	results := t.asFor(op, func(i int) bool {
		return slices.ContainsFunc(own, func(v *variable) bool { return v.site == carried[i].site })
	})
	for i, c := range carried {
		t.set(c, results[i])
	}
}

// asFor replaces a loop that only counts up to a limit with an scf.for, and returns the results either way.
// dies reports whether a result is not needed.
func (t *translator) asFor(op *ir.Op, dies func(i int) bool) []*ir.Value {
	before, after := op.Body(0), op.Body(1)
	rewrite.RemoveDead(op)
	for inner := range before.Ops() {
		if simplify.Speculatable(inner) && !slices.ContainsFunc(inner.Args(), func(v *ir.Value) bool { return v.DefinedIn(op) }) {
			inner.MoveBefore(op)
		}
	}
	c, ok := linear.CounterOf(op)
	if !ok || c.Step < 0 || c.Test != before.First() || c.Test.Next() != before.Last() || c.Limit.DefinedIn(op) ||
		before.Last().Arg(0) != c.Test.Result(0) || !slices.Equal(before.Last().Args()[1:], before.Args()) ||
		c.Limit.Type().Width() < 32 || !c.Stops(linear.Glance()) || c.Step > 1 && !dies(c.Index) {
		return op.Results()
	}
	lo, hi, step := op.Arg(c.Index), c.Limit, t.integer(c.Limit.Type(), c.Step)
	if c.Inclusive {
		hi = t.op(arith.AddI, hi, t.integer(hi.Type(), 1))
	}
	without := func(values []*ir.Value) []*ir.Value { return slices.Delete(values, c.Index, c.Index+1) }
	counted := scf.NewFor(t.b, lo, hi, step, without(op.Args()), func(b *ir.Builder, i *ir.Value, rest []*ir.Value) []*ir.Value {
		return without(b.MoveBody(after, slices.Insert(slices.Clone(rest), c.Index, i)...))
	})
	op.Erase()
	larger := arith.MaxSI
	if c.Unsigned {
		larger = arith.MaxUI
		counted.SetAttr("unsignedCmp", ir.UnitAttr{})
	}
	return slices.Insert(counted.Results(), c.Index, t.op(larger, lo, hi))
}
