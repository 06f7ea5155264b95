package spmd

import (
	"math/big"
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// place is where lanes can wait: the start of a block, or the end of a loop, for its next trip.
type place struct {
	block *code.Block
	// header is set at the end of a loop, and latch at its start. Both are positions.
	header, latch int
	next          [2]int
	// live lists the words that lanes bring along, as positions in lowering.words.
	live []int32
	// twin, unless it is none, is an earlier place that the same lanes have passed.
	twin int
}

const none = -1

// graph orders the places so that those which a block dominates follow it at once. Lanes that skip the block then skip all uses of its results.
type graph struct {
	places []place
	// assigned has, for each loop, the registers that it moves to.
	assigned map[*code.Loop]map[code.Reg]bool
}

func isHeader(b *code.Block) bool { return b.Loop != nil && b.Loop.First == b.Index }

// newGraph returns nil if too many values cross too many branches.
func newGraph(p *code.Program) *graph {
	g := &graph{assigned: map[*code.Loop]map[code.Reg]bool{}}
	// What a loop dominates from outside comes after its end.
	inside, after := make([][]*code.Block, len(p.Blocks)), make([][]*code.Block, len(p.Blocks))
	for _, b := range p.Blocks[1:] {
		if left := b.Dominator.OutermostWithout(b); left != nil {
			after[left.First] = append(after[left.First], b)
		} else {
			inside[b.Dominator.Index] = append(inside[b.Dominator.Index], b)
		}
	}
	position := make([]int, len(p.Blocks))
	var visit func(b *code.Block, parent int)
	visit = func(b *code.Block, parent int) {
		at := len(g.places)
		position[b.Index], g.places = at, append(g.places, place{block: b, header: none, latch: none, twin: parent})
		for _, child := range inside[b.Index] {
			visit(child, at)
		}
		if isHeader(b) {
			g.places[at].latch = len(g.places)
			g.places = append(g.places, place{header: at, latch: none, twin: none})
		}
		for _, child := range after[b.Index] {
			visit(child, at)
		}
	}
	visit(p.Blocks[0], none)
	for i := range g.places {
		if pl := &g.places[i]; pl.block != nil {
			for j, to := range pl.block.Next {
				switch {
				case to == nil:
					pl.next[j] = len(g.places)
				case to.Index <= pl.block.Index:
					pl.next[j] = g.places[position[to.Index]].latch
				default:
					pl.next[j] = position[to.Index]
				}
			}
		}
	}
	if !g.findTwins() || !g.findLive(p) {
		return nil
	}
	return g
}

func (pl *place) targets() []int {
	switch {
	case pl.block == nil:
		return nil
	case pl.block.Cond == 0:
		return pl.next[:1]
	}
	return pl.next[:]
}

// findTwins keeps a place's parent as its twin if all lanes that pass the parent come to the place, or else to nothing before it.
func (g *graph) findTwins() bool {
	work := 0
	for i := range g.places {
		pl := &g.places[i]
		for j := i - 1; pl.twin != none && j >= pl.twin; j-- {
			if work++; work > 16*maxWork {
				return false
			}
			for _, to := range g.places[j].targets() {
				if to > i {
					pl.twin = none
				}
			}
		}
	}
	return true
}

// findLive follows the registers that may differ from path to path: those that are moved to, and results that leave their loop.
func (g *graph) findLive(p *code.Program) bool {
	number, wide := make([]int, len(p.Regs)), make([]bool, len(p.Regs))
	var followed []code.Reg
	follow := func(r code.Reg) {
		if number[r] == 0 {
			followed = append(followed, r)
			number[r], wide[r] = len(followed), wide[r] || p.Regs[r].Width == 64
		}
	}
	for _, b := range p.Blocks {
		b.Uses(func(arg *code.Reg, _ code.Reg) {
			if info := &p.Regs[*arg]; info.Source == code.Result && info.Home != nil && info.Home.OutermostWithout(b) != nil {
				follow(*arg)
			}
		})
		for i := range b.Insts {
			if in := &b.Insts[i]; in.Kind == code.Move {
				follow(in.Dst)
				wide[in.Dst] = wide[in.Dst] || p.Regs[in.Args[0]].Width == 64
				for l := b.Loop; l != nil; l = l.Parent {
					if g.assigned[l] == nil {
						g.assigned[l] = map[code.Reg]bool{}
					}
					g.assigned[l][in.Dst] = true
				}
			}
		}
	}
	if len(followed)*len(p.Blocks) > 64*maxWork {
		return false
	}
	live, work := liveSets(p, number), 0
	for i := range g.places {
		pl := &g.places[i]
		if pl.block == nil {
			pl.live = g.places[pl.header].live
			continue
		}
		for j, set := range live[pl.block.Index].Bits() {
			for ; set != 0; set &= set - 1 {
				r := followed[j*bits.UintSize+bits.TrailingZeros(uint(set))-1]
				if pl.live = append(pl.live, 2*int32(r)); wide[r] {
					pl.live = append(pl.live, 2*int32(r)+1)
				}
			}
		}
		if work += len(pl.live); work > maxWork {
			return false
		}
	}
	return true
}

// liveSets returns, for the start of each block, the numbers of the registers whose values may still be read. Those numbered 0 are left out.
func liveSets(p *code.Program, number []int) []big.Int {
	live, written := make([]big.Int, len(p.Blocks)), make([]big.Int, len(p.Blocks))
	for i, b := range p.Blocks {
		read := func(r code.Reg) {
			if n := number[r]; n != 0 && written[i].Bit(n) == 0 {
				live[i].SetBit(&live[i], n, 1)
			}
		}
		for j := range b.Insts {
			for _, r := range b.Insts[j].Args {
				read(r)
			}
			if n := number[b.Insts[j].Dst]; n != 0 {
				written[i].SetBit(&written[i], n, 1)
			}
		}
		read(b.Cond)
	}
	var more big.Int
	for changed := true; changed; {
		changed = false
		for i := len(p.Blocks) - 1; i >= 0; i-- {
			for _, to := range p.Blocks[i].Next {
				if to != nil && more.AndNot(more.AndNot(&live[to.Index], &written[i]), &live[i]).Sign() != 0 {
					live[i].Or(&live[i], &more)
					changed = true
				}
			}
		}
	}
	return live
}
