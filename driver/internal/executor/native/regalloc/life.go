package regalloc

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// Positions number the instructions in order. The start and the end of a block have one each.

// value is what the allocator knows of a node.
type value struct {
	born int
	// uses are in order. One from outside a loop that uses it has another at the end of that loop.
	uses []int
	next int // the first that is not past
	// flowsTo is a parameter that it is passed to, and home the register of a parameter.
	flowsTo *low.Node
	home    Reg
	reg     Reg
	spilled bool
}

func (v *value) last() int {
	if len(v.uses) == 0 {
		return v.born
	}
	return v.uses[len(v.uses)-1]
}

// loopFacts are what a loop needs of the registers.
type loopFacts struct {
	// outside has the values from before the loop that it uses, and weights how much.
	outside []*low.Node
	weights map[*low.Node]int
	// pressure is the most values of its own that are live at once, in each bank.
	pressure [banks]int
}

func (a *allocator) measure() {
	a.starts, a.ends = make([]int, len(a.Blocks)), make([]int, len(a.Blocks))
	at := 0
	for i, b := range a.Blocks {
		a.starts[i], a.ends[i] = at, at+1+len(b.Nodes)
		at = a.ends[i] + 1
	}
	for i, b := range a.Blocks {
		for _, p := range b.Params {
			a.values[p.ID].born = a.starts[i]
		}
		for j, n := range b.Nodes {
			a.values[n.ID].born = a.starts[i] + 1 + j
			a.use(b, n.Args, a.starts[i]+1+j)
		}
		if a.use(b, b.Args, a.ends[i]); b.Test != nil {
			a.use(b, b.Test.Args, a.ends[i])
		}
		for j, arg := range b.Args {
			a.values[arg.ID].flowsTo = b.Next.Params[j]
		}
		if isLatch(b) {
			for _, n := range a.facts(b.Loop).outside {
				a.values[n.ID].uses = append(a.values[n.ID].uses, a.ends[i]+1)
			}
		}
	}
	a.measurePressure(at)
}

func isLatch(b *low.Block) bool { return b.Loop != nil && b.Loop.Latch == b }

func (a *allocator) facts(l *low.Loop) *loopFacts {
	if a.loops[l] == nil {
		a.loops[l] = &loopFacts{weights: map[*low.Node]int{}}
	}
	return a.loops[l]
}

func (a *allocator) use(b *low.Block, nodes []*low.Node, at int) {
	for _, n := range nodes {
		a.values[n.ID].uses = append(a.values[n.ID].uses, at)
		weight := 1
		for l := b.Loop; l != nil && (n.Block == nil || n.Block.Index < l.Header.Index); l = l.Parent {
			f := a.facts(l)
			if f.weights[n] == 0 {
				f.outside = append(f.outside, n)
			}
			f.weights[n] += weight
			weight = min(8*weight, 1<<20)
		}
	}
}

func (a *allocator) measurePressure(positions int) {
	changes := make([][banks]int, positions+2)
	for l, f := range a.loops {
		if l.Latch == nil {
			continue
		}
		from, to := a.starts[l.Header.Index], a.ends[l.Latch.Index]
		clear(changes[from : to+2])
		for _, b := range a.Blocks[l.Header.Index : l.Latch.Index+1] {
			for _, n := range slices.Concat(b.Params, b.Nodes) {
				if v := &a.values[n.ID]; n.Class != low.None {
					changes[v.born][a.bank(n)]++
					changes[min(v.last(), to+1)][a.bank(n)]--
				}
			}
		}
		var live [banks]int
		for _, change := range changes[from : to+1] {
			for bank := range live {
				live[bank] += change[bank]
				f.pressure[bank] = max(f.pressure[bank], live[bank])
			}
		}
	}
}

// nextUse returns the first position after the current one at which n is used, or never.
func (a *allocator) nextUse(n *low.Node) int {
	v := &a.values[n.ID]
	for v.next < len(v.uses) && v.uses[v.next] <= a.at {
		v.next++
	}
	if v.next == len(v.uses) {
		return never
	}
	return v.uses[v.next]
}

// assignSlots gives each spilled value a place in the frame, which others have when it is not live.
func (a *allocator) assignSlots() {
	type use struct{ slot, until int }
	slices.SortStableFunc(a.spills, func(x, y *low.Node) int { return a.firstWrite(x) - a.firstWrite(y) })
	a.Slots = make([]int, a.Nodes)
	var taken [2][]use // for scalars, and for the others
	for _, n := range a.spills {
		size, list := low.VectorBytes, &taken[1]
		if n.Class == low.Scalar {
			size, list = 8, &taken[0]
		}
		// The oldest few are the likeliest to be free.
		i := slices.IndexFunc((*list)[:min(len(*list), 16)], func(u use) bool { return u.until < a.firstWrite(n) })
		var slot int
		if i >= 0 {
			slot = (*list)[i].slot
			(*list)[i] = (*list)[0]
			*list = (*list)[1:]
		} else {
			slot = (a.SlotBytes + size - 1) / size * size
			if a.SlotBytes = slot + size; len(*list) > 16 {
				*list = append((*list)[8:], (*list)[:8]...)
			}
		}
		a.Slots[n.ID], *list = slot+1, append(*list, use{slot, a.lastRead(n)})
	}
}

// firstWrite and lastRead allow for the jumps to a parameter's block, which may write its slot.
func (a *allocator) firstWrite(n *low.Node) int {
	if n.Op == low.Param {
		return a.entries[n.Block.Index].at
	}
	return a.values[n.ID].born
}

func (a *allocator) lastRead(n *low.Node) int {
	if l := n.Block.Loop; n.Op == low.Param && l != nil && l.Header == n.Block && l.Latch != nil {
		return max(a.values[n.ID].last(), a.ends[l.Latch.Index])
	}
	return a.values[n.ID].last()
}
