package spmd

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// shape says how regular a word is that comes by several paths.
type shape struct{ changes, nonlinear, varies bool }

func (s shape) with(t shape) shape {
	return shape{s.changes || t.changes, s.nonlinear || t.nonlinear, s.varies || t.varies}
}

func (l *lowering) between(x, y word) shape {
	return shape{x != y, !x.linear() || !y.linear() || x.offsets != y.offsets && l.steps(x) != l.steps(y), !x.uniform || !y.uniform}
}

func (l *lowering) isBoolean(at, slot int) bool {
	return slot == 0 || l.program.Regs[l.places[at].live[slot-1]/2].Width == 1
}

// param returns a word of the current block that stands for some like first. A uniform one is both a scalar and a vector, until its uses decide.
func (l *lowering) param(first word, s shape, boolean bool) (x word) {
	switch {
	case boolean && (s.nonlinear || s.varies):
		return word{vec: l.NewParam(low.Mask), uniform: !s.varies}
	case s.nonlinear:
		return word{vec: l.NewParam(low.Vector), uniform: !s.varies}
	}
	if x = linear(l.NewParam(low.Scalar), l.steps(first)); boolean {
		x.base.Max = 1
	} else if x.uniform {
		x.vec = l.NewParam(low.Vector)
	}
	return x
}

func (x word) nodes() []*low.Node {
	return slices.DeleteFunc([]*low.Node{x.base, x.vec}, func(n *low.Node) bool { return n == nil })
}

// pass makes the jump of a block give a parameter its value, and returns the new arguments.
func (l *lowering) pass(from *low.Block, param, x word) []*low.Node {
	defer func(at *low.Block) { l.At = at }(l.At)
	l.At = from
	before := len(from.Args)
	for _, n := range param.nodes() {
		switch n.Class {
		case low.Scalar:
			if n.Max == 1 { // bounds checks rely on that, even if the module's types are wrong
				x = l.and(x, l.constant(1))
			}
			from.Args = append(from.Args, l.scalar(x))
		case low.Mask:
			from.Args = append(from.Args, l.mask(x))
		default:
			from.Args = append(from.Args, l.vector(x))
		}
	}
	return from.Args[before:]
}

// lessons are what earlier attempts have found out about loops and loads.
type lessons struct {
	shapes map[carried]shape
	// exits has, for the header of each loop, the places where lanes wait while others go on with it.
	exits map[int][]int
	// followers has the distances from each leader to the loads that go with it.
	followers map[leader][]spot
	// work counts the words that have crossed branches, and the instructions made.
	attempts, work int
	// more is set once this attempt has found one of its guesses wrong.
	more bool
}

// carried is a word of a group that waits at the start of each trip.
type carried struct{ header, place, slot int }

// patience is the number of attempts after which a word that changes at all is taken to have no shape.
const patience = 6

func newLessons() *lessons {
	return &lessons{shapes: map[carried]shape{}, exits: map[int][]int{}, followers: map[leader][]spot{}}
}

type loop struct {
	*low.Loop
	header int
	// groups are those at the start of a trip, the running lanes first.
	groups []*group
}

func (l *lowering) inLoop(header int) bool {
	return len(l.loops) > 0 && l.loops[len(l.loops)-1].header == header
}

func (l *lowering) startLoop(header int) {
	pl := &l.places[header]
	groups := l.park(l.waiting, header, l.running, true)
	for _, at := range l.exits[header] {
		if i, found := find(groups, at); !found {
			empty := &group{place: at, words: []word{l.constant(0)}}
			for _, w := range l.places[at].live {
				if empty.words = append(empty.words, l.constant(0)); slices.Contains(pl.live, w) {
					empty.words[len(empty.words)-1] = l.words[w]
				}
			}
			groups = slices.Insert(groups, i, empty)
		}
	}
	lp := &loop{Loop: l.StartLoop(), header: header}
	for _, g := range groups {
		g = &group{g.place, slices.Clone(g.words), g.certain}
		for slot, first := range g.words {
			key := carried{header, g.place, slot}
			s := l.shapes[key].with(l.between(first, first))
			s.changes = s.changes || g.place == header && slot > 0 && l.isAssigned(pl, slot)
			if s.changes && l.attempts > patience {
				s = shape{true, true, true}
			}
			if l.shapes[key] = s; s.changes {
				g.words[slot] = l.param(first, s, l.isBoolean(g.place, slot))
				l.pass(lp.Before, g.words[slot], first)
			}
		}
		lp.groups = append(lp.groups, g)
	}
	l.loops, l.waiting, l.running = append(l.loops, lp), lp.groups[1:], lp.groups[0].words[0]
	for i, w := range pl.live {
		l.words[w] = lp.groups[0].words[1+i]
	}
}

func (l *lowering) isAssigned(header *place, slot int) bool {
	return l.assigned[header.block.Loop][code.Reg(header.live[slot-1]/2)]
}

// endLoop jumps back, and checks the guesses that the header has made.
func (l *lowering) endLoop() {
	lp := l.loops[len(l.loops)-1]
	l.loops = l.loops[:len(l.loops)-1]
	lp.Latch, l.At.Next = l.At, lp.Header
	for _, g := range l.park(l.waiting, lp.header, l.running, true) {
		i, found := find(lp.groups, g.place)
		if !found {
			l.exits[lp.header], l.more = append(l.exits[lp.header], g.place), true
			continue
		}
		for slot, param := range lp.groups[i].words {
			key := carried{lp.header, g.place, slot}
			guess := l.shapes[key]
			if s := guess.with(l.between(param, g.words[slot])); s != guess && s.changes {
				l.shapes[key], l.more = s, true
			} else if guess.changes {
				l.pass(lp.Latch, param, g.words[slot])
			}
		}
	}
}
