package spmd

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// Lanes that leave a block wait at its successors, and the wave jumps to the first place where any may be waiting. A uniform
// branch sends all lanes one way, and so stays a jump. Any other leaves lanes at both places, and the wave visits them in turn.

// group is the lanes that wait at a place. Groups are never changed.
type group struct {
	place int
	// words has a Boolean for those lanes, and then their live words.
	words []word
	// certain is set if there is at least one.
	certain bool
}

// path is a block of the wave that has no jump yet, with the groups that wait there, in order.
type path struct {
	from    *low.Block
	waiting []*group
}

type flow struct {
	*lessons
	// arrivals has the paths that lead to each place, and last those that return.
	arrivals [][]path
	waiting  []*group
	// masks has the running lanes of each place, from before its loop for a header.
	masks []word
	loops []*loop
}

func (l *lowering) run() {
	l.arrivals, l.masks = make([][]path, len(l.places)+1), make([]word, len(l.places))
	l.leave(l.At, l.park(nil, 0, l.running, true))
	for i := range l.places {
		if pl := &l.places[i]; len(l.arrivals[i]) == 0 {
			if pl.block == nil && l.inLoop(pl.header) {
				l.loops = l.loops[:len(l.loops)-1] // it never makes a second trip
			}
			continue
		}
		if l.work > 8*maxWork {
			return
		}
		l.join(l.arrivals[i])
		l.arrivals[i] = nil
		l.visit(i)
	}
}

// leave sends a path to the first place where lanes wait.
func (l *lowering) leave(from *low.Block, waiting []*group) {
	if len(waiting) > 0 {
		l.arrivals[waiting[0].place] = append(l.arrivals[waiting[0].place], path{from, waiting})
	}
}

// park returns the groups after some running lanes have gone to a place.
func (l *lowering) park(waiting []*group, at int, lanes word, certain bool) []*group {
	if at == len(l.places) || lanes.is(0) {
		return waiting
	}
	g := &group{at, make([]word, 1, 1+len(l.places[at].live)), certain || lanes.constant()}
	g.words[0], l.work = lanes, l.work+cap(g.words)+len(waiting)
	for _, w := range l.places[at].live {
		g.words = append(g.words, l.words[w])
	}
	i, found := find(waiting, at)
	if !found {
		return slices.Insert(slices.Clip(waiting), i, g)
	}
	old := waiting[i]
	g.words[0], g.certain = l.or(old.words[0], lanes), g.certain || old.certain
	for j := 1; j < len(g.words) && !old.words[0].is(0); j++ {
		g.words[j] = l.choose(lanes, g.words[j], old.words[j])
	}
	waiting = slices.Clone(waiting)
	waiting[i] = g
	return waiting
}

func find(waiting []*group, place int) (int, bool) {
	return slices.BinarySearchFunc(waiting, place, func(g *group, place int) int { return g.place - place })
}

// visit runs the first group that waits.
func (l *lowering) visit(at int) {
	pl, g := &l.places[at], l.waiting[0]
	l.waiting, l.running = l.waiting[1:], g.words[0]
	switch {
	case pl.twin != none && l.inLoop(pl.twin):
		l.running = l.loops[len(l.loops)-1].groups[0].words[0]
	case pl.twin != none:
		l.running = l.masks[pl.twin]
	case !g.certain:
		l.leave(l.Branch(l.any(l.running), false), l.waiting)
		if l.running.uniform {
			l.running = l.constant(1)
		}
	}
	for i, w := range pl.live {
		l.words[w] = g.words[1+i]
	}
	if l.masks[at] = l.running; pl.block == nil {
		l.endLoop()
		return
	}
	if pl.latch != none {
		l.startLoop(at)
	}
	for i := range pl.block.Insts {
		l.instruction(&pl.block.Insts[i])
	}
	l.closeWindows()
	clear(l.runs)
	l.branch(pl)
}

func (l *lowering) branch(pl *place) {
	all := func(next int) []*group { return l.park(l.waiting, pl.next[next], l.running, true) }
	switch cond := l.get(pl.block.Cond)[0]; {
	case pl.block.Cond == 0 || cond.is(1):
		l.leave(l.At, all(0))
	case cond.is(0):
		l.leave(l.At, all(1))
	case cond.uniform:
		far := 0
		if pl.next[1] > pl.next[0] {
			far = 1
		}
		side := l.Branch(l.any(cond), far == 0)
		l.leave(l.At, all(1-far))
		l.At = side
		l.leave(side, all(far))
	default:
		waiting := l.park(l.waiting, pl.next[0], l.and(cond, l.running), false)
		l.leave(l.At, l.park(waiting, pl.next[1], l.andNot(cond, l.running), false))
	}
}

func (l *lowering) currentLoop() *low.Loop {
	if len(l.loops) == 0 {
		return nil
	}
	return l.loops[len(l.loops)-1].Loop
}

// join goes on where some paths meet.
func (l *lowering) join(paths []path) {
	if only := paths[0]; len(paths) == 1 && only.from.Index == len(l.Blocks)-1 && only.from.Loop == l.currentLoop() {
		l.At, l.waiting = only.from, only.waiting
		return
	}
	var from []*low.Block
	var places []int
	for _, p := range paths {
		from = append(from, p.from)
		for _, g := range p.waiting {
			places = append(places, g.place)
		}
	}
	block := l.Start(l.currentLoop(), from...)
	for _, b := range from {
		b.Next = block
	}
	slices.Sort(places)
	l.waiting = nil
	for _, at := range slices.Compact(places) {
		l.waiting = append(l.waiting, l.joinGroups(paths, at))
	}
}

func (l *lowering) joinGroups(paths []path, at int) *group {
	groups, words, certain := make([]*group, len(paths)), make([]word, len(paths)), true
	for i, p := range paths {
		if j, found := find(p.waiting, at); found {
			groups[i] = p.waiting[j]
		}
		certain = certain && groups[i] != nil && groups[i].certain
	}
	l.work += len(paths)
	if !slices.ContainsFunc(groups, func(g *group) bool { return g != groups[0] }) &&
		!slices.ContainsFunc(paths, func(p path) bool { return p.from.Loop != l.At.Loop }) {
		return groups[0]
	}
	joined := &group{at, make([]word, 1+len(l.places[at].live)), certain}
	l.work += len(paths) * len(joined.words)
	for slot := range joined.words {
		var first word
		var s shape
		for i, g := range groups {
			// Where no lanes wait, their words do not matter.
			if words[i] = l.constant(0); g != nil {
				words[i] = g.words[slot]
			} else if slot > 0 {
				continue
			}
			if first == (word{}) {
				first = words[i]
			}
			s = s.with(l.between(first, words[i]))
		}
		if s.changes = s.changes || !l.Sees(first.base) || !l.Sees(first.vec); !s.changes {
			joined.words[slot] = first
			continue
		}
		param := l.param(first, s, l.isBoolean(at, slot))
		joined.words[slot] = param
		var most [2]uint32
		for i, p := range paths {
			for j, arg := range l.pass(p.from, param, words[i]) {
				most[j] = max(most[j], arg.Max)
			}
		}
		for j, n := range param.nodes() {
			n.Max = min(n.Max, most[j])
		}
	}
	return joined
}

func (l *lowering) either(cond word, some, none func() value) value {
	words := func(f func() value) func() []word {
		return func() []word { x := f(); return x[:] }
	}
	return value(l.eitherWords(cond, words(some), words(none)))
}

// eitherWords returns what some gives if a Boolean is true in any lane, and else what none gives.
func (l *lowering) eitherWords(cond word, some, none func() []word) []word {
	if l.closeWindows(); cond.is(0) {
		return none()
	}
	var ends [2]*low.Block
	var results [2][]word
	from := l.At
	skip := l.Branch(l.any(cond), false)
	for i, result := range []func() []word{some, none} {
		if i == 1 {
			skip.Next = l.Start(from.Loop, skip)
		}
		results[i] = result()
		l.closeWindows()
		ends[i] = l.At
	}
	block, joined := l.Start(from.Loop, ends[:]...), results[0]
	ends[0].Next, ends[1].Next = block, block
	for i, x := range results[0] {
		if y := results[1][i]; x != y || !x.constant() {
			joined[i] = l.param(x, shape{true, true, !x.uniform || !y.uniform}, false)
			l.pass(ends[0], joined[i], x)
			l.pass(ends[1], joined[i], y)
		}
	}
	return joined
}
