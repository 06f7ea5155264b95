package code

import (
	"slices"

	"github.com/spvgen/spvgen/spirv/spec"
)

// MayWait reports whether an invocation may spin until another changes memory. Such a loop is not counted, has a branch that polls, and
// reads memory that can change under it: by an atomic, or at one place again and again.
func (p *Program) MayWait() bool {
	for _, b := range p.Blocks {
		if b.Loop == nil || b.Loop.First != b.Index {
			continue
		}
		blocks := p.Blocks[b.Loop.First : b.Loop.Last+1]
		if !slices.ContainsFunc(blocks, func(b *Block) bool { return b.Polls }) {
			continue
		}
		if t := (trip{p, blocks, map[Reg][]*Inst{}}); t.waits() {
			return true
		}
	}
	return false
}

// trip is the blocks of a loop, with the instructions in them that write each register.
type trip struct {
	*Program
	blocks []*Block
	defs   map[Reg][]*Inst
}

func (t *trip) waits() bool {
	synchronized := false
	for _, b := range t.blocks {
		for i := range b.Insts {
			in := &b.Insts[i]
			t.defs[in.Dst] = append(t.defs[in.Dst], in)
			synchronized = synchronized || in.Kind == Barrier && in.Scope == spec.ScopeWorkgroup
		}
	}
	if t.counted() {
		return false
	}
	harmless := t.retries()
	for _, b := range t.blocks {
		for i := range b.Insts {
			switch in := &b.Insts[i]; {
			case slices.Contains(harmless, in), in.Kind == Atomic && t.servesItself(in):
			case in.Access == nil || in.Region.Space == Private || in.Region.Space == PushConstants || in.Region.Space == Shared && synchronized:
			case in.Kind == Atomic, in.Kind == Load && t.fixed(in.Args[0], 8) && t.mayChange(in) && !t.overwrites(in):
				return true
			}
		}
	}
	return false
}

func (t *trip) mayChange(in *Inst) bool {
	return in.Choice != nil || slices.ContainsFunc(t.Regions, func(r *Region) bool {
		return r.Written && (r == in.Region || r.Space == Buffer && r.Position == in.Region.Position)
	})
}

// overwrites reports whether every trip stores to the place of a load. No other invocation could then leave word there.
func (t *trip) overwrites(load *Inst) bool {
	for in := range t.everyTrip {
		if in.Kind == Store && *in.Access == *load.Access && t.source(in.Args[0]) == t.source(load.Args[0]) {
			return true
		}
	}
	return false
}

// servesItself reports whether an atomic draws a ticket or probes a table, and nothing else in the kernel could hand those back.
func (t *trip) servesItself(in *Inst) bool {
	isConstant := func(arg int) bool { return t.Regs[in.Args[arg]].Source == Constant }
	draws := in.Op.Core == spec.OpIAdd && isConstant(1) && t.Regs[in.Args[1]].Value != 0
	probes := in.Atomic == spec.OpAtomicCompareExchange && isConstant(2) && !t.fixed(in.Args[0], 8)
	if !draws && !probes {
		return false
	}
	for _, b := range t.Blocks {
		for i := range b.Insts {
			if other := &b.Insts[i]; other != in && (other.Kind == Store || other.Kind == Atomic) && in.mayMeet(other.Access) {
				return false
			}
		}
	}
	return true
}

// mayMeet reports whether two accesses may reach one byte. Different bindings count as apart.
func (a *Access) mayMeet(b *Access) bool {
	before := func(a, b *Access) bool { return a.Offset+uint64(a.Bytes) <= b.Offset }
	switch {
	case a.Region.Space != b.Region.Space:
		return false
	case a.Choice != nil || b.Choice != nil:
		return true
	case a.Region != b.Region && (a.Region.Space != Buffer || a.Region.Position != b.Region.Position):
		return false
	case before(b, a):
		a, b = b, a
	}
	// The earlier is a single place, or both are members of one element.
	return !before(a, b) || a.Stride != 0 && (a.Stride != b.Stride || b.Offset+uint64(b.Bytes) > a.Offset+a.Stride)
}

// fixed reports whether r is plainly the same in every trip.
func (t *trip) fixed(r Reg, depth int) bool {
	defs := t.defs[r]
	if len(defs) != 1 || depth == 0 {
		return len(defs) == 0
	}
	return defs[0].Kind <= Load && !slices.ContainsFunc(defs[0].Args, func(arg Reg) bool { return !t.fixed(arg, depth-1) })
}

// source follows copies back.
func (t *trip) source(r Reg) Reg {
	for t.Regs[r].Source == Result && len(t.defs[r]) == 1 && (t.defs[r][0].Kind == Move || t.defs[r][0].Op.Core == spec.OpCopyObject) {
		r = t.defs[r][0].Args[0]
	}
	return r
}

// everyTrip yields the instructions that no trip goes round.
func (t *trip) everyTrip(yield func(*Inst) bool) {
	for b := t.blocks[len(t.blocks)-1]; b != t.blocks[0].Dominator; b = b.Dominator {
		for i := range b.Insts {
			if !yield(&b.Insts[i]) {
				return
			}
		}
	}
}

// retries returns the exchanges that only fail when another has succeeded, since they expect just what has last been seen, and the reads that see it.
func (t *trip) retries() (found []*Inst) {
	for in := range t.everyTrip {
		if in.Kind != Atomic || in.Atomic != spec.OpAtomicCompareExchange && in.Atomic != spec.OpAtomicCompareExchangeWeak {
			continue
		}
		expected := t.source(in.Args[2])
		for _, def := range t.defs[expected] {
			if def.Kind == Move && !t.fixed(expected, 8) || def.Access != nil && def.Region == in.Region {
				found = append(found, in, def)
			}
		}
	}
	return found
}

// counted reports whether the loop starts with a comparison of a counter that moves in every trip.
func (t *trip) counted() bool {
	at := 0
	for t.blocks[at].Cond == 0 && at+1 < len(t.blocks) && t.blocks[at].Next[0] == t.blocks[at+1] {
		at++
	}
	b := t.blocks[at]
	tests := t.defs[t.source(b.Cond)]
	if b.Cond == 0 || len(tests) != 1 || tests[0].Op.Core < spec.OpINotEqual || tests[0].Op.Core > spec.OpSLessThanEqual ||
		!t.leaves(b.Next[1]) {
		return false
	}
	return slices.ContainsFunc(tests[0].Args, t.counts)
}

// leaves reports whether b is outside the loop, or goes straight there.
func (t *trip) leaves(b *Block) bool {
	last := t.blocks[len(t.blocks)-1].Index
	return b.Index > last || b.Cond == 0 && (b.Next[0] == nil || b.Next[0].Index > last)
}

func (t *trip) counts(r Reg) bool {
	r = t.source(r)
	if len(t.defs[r]) != 1 || t.defs[r][0].Kind != Move {
		return false
	}
	move := t.defs[r][0]
	everyTrip := slices.Contains(slices.Collect(t.everyTrip), move)
	steps := t.defs[t.source(move.Args[0])]
	return everyTrip && len(steps) == 1 && (steps[0].Op.Core == spec.OpIAdd || steps[0].Op.Core == spec.OpISub) &&
		t.source(steps[0].Args[0]) == r && t.fixed(steps[0].Args[1], 8)
}
