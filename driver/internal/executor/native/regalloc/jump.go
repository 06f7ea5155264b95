package regalloc

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// transfer is one of the moves that a jump makes at once.
type transfer struct{ to, from Place }

// jump brings the registers to the state that the next block starts in.
func (a *allocator) jump(b *low.Block) {
	to := b.Next
	if a.entries[to.Index] == nil {
		a.entries[to.Index] = a.plan(b)
	}
	var moves []transfer
	for i, p := range to.Params {
		moves = append(moves, transfer{Place{p, a.values[p.ID].home}, a.place(b.Args[i])})
	}
	for _, regs := range &a.entries[to.Index].state {
		for r, n := range regs {
			if n != nil && (n.Op != low.Param || n.Block != to) {
				moves = append(moves, transfer{Place{n, Reg(r)}, a.place(n)})
			}
		}
	}
	for _, m := range moves {
		if m.from.Reg == Memory {
			a.spill(m.from.Node)
		}
	}
	a.shuffle(moves)
}

// plan chooses the state for the first jump to a block. The parameters come first. Then, for a loop, come the values from outside that it
// uses most, and last those that only pass by, as far as its own values leave room.
func (a *allocator) plan(b *low.Block) *entry {
	to, e := b.Next, &entry{at: a.at}
	var facts loopFacts
	if l := to.Loop; l != nil && l.Header == to && l.Latch != nil {
		facts = *a.facts(l)
	}
	wanted := slices.Concat(to.Params, facts.outside)
	slices.SortStableFunc(wanted[len(to.Params):], func(x, y *low.Node) int { return facts.weights[y] - facts.weights[x] })
	for _, regs := range &a.state {
		for _, n := range regs {
			if n != nil && facts.weights[n] == 0 && n.Block != nil && a.values[n.ID].last() > a.starts[to.Index] {
				wanted = append(wanted, n)
			}
		}
	}
	var params, others [banks]int
	var homeless []*low.Node
	for i, n := range wanted {
		bank, from := a.bank(n), n
		switch room := len(a.regs[bank]); {
		case i < len(to.Params) && params[bank] < room-room/10:
			from = b.Args[i]
			params[bank]++
		case i < len(to.Params), others[bank] >= room-max(params[bank], facts.pressure[bank]), n.Op == low.Const && n.Class != low.Vector:
			a.spill(n)
			continue
		default:
			others[bank]++
		}
		if r := a.values[from.ID].reg; r != Memory && e.state[bank][r] == nil {
			e.state[bank][r] = n
		} else {
			homeless = append(homeless, n)
		}
	}
	for _, n := range homeless {
		regs := a.regs[a.bank(n)]
		e.state[a.bank(n)][regs[slices.IndexFunc(regs, func(r Reg) bool { return e.state[a.bank(n)][r] == nil })]] = n
	}
	for bank, regs := range &e.state {
		for r, n := range regs {
			if n == nil {
				continue
			}
			if a.Used[bank] |= 1 << r; n.Op == low.Param && n.Block == to {
				a.values[n.ID].home = Reg(r)
			}
		}
	}
	return e
}

// spot identifies a register or a place in memory.
type spot struct {
	bank int
	reg  Reg
	node *low.Node
}

func (a *allocator) spot(p Place) spot {
	if p.Reg == Memory {
		return spot{node: p.Node, reg: Memory}
	}
	return spot{bank: a.bank(p.Node), reg: p.Reg}
}

// shuffle makes moves in an order in which none overwrites what another needs. A cycle goes through the spare place.
func (a *allocator) shuffle(moves []transfer) {
	moves = slices.DeleteFunc(moves, func(m transfer) bool { return a.spot(m.to) == a.spot(m.from) })
	readers, writer := map[spot]int{}, map[spot]int{}
	for i, m := range moves {
		readers[a.spot(m.from)]++
		writer[a.spot(m.to)] = i + 1
	}
	done := make([]bool, len(moves))
	// A move that is made may free the one that overwrites its source.
	chain := func(i int) {
		for ; i >= 0 && !done[i] && readers[a.spot(moves[i].to)] == 0; i = writer[a.spot(moves[i].from)] - 1 {
			a.move(moves[i].to.Class, moves[i].to, moves[i].from)
			done[i] = true
			readers[a.spot(moves[i].from)]--
		}
	}
	for i := range moves {
		chain(i)
	}
	for i, m := range moves {
		if done[i] {
			continue
		}
		spare, source := Place{Reg: Memory}, a.spot(m.from)
		a.move(m.to.Class, spare, m.from)
		moves[i].from = spare
		readers[source]--
		chain(writer[source] - 1)
	}
}
