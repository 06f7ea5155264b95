package code

// lifetime is the first and last mention of a register, as positions in the program from 1.
type lifetime struct {
	from, to    int
	first, last *Block
}

// assignSlots lets registers share slots, so that a batch's values stay in the processor's cache.
// Registers that are never mentioned keep slot 0, which nothing reads.
func (p *Program) assignSlots() {
	lifetimes := make([]lifetime, len(p.Regs))
	starts := make([]int, len(p.Blocks)+1)
	position := 1
	for _, b := range p.Blocks {
		mention := func(r Reg) {
			l := &lifetimes[r]
			if l.from == 0 {
				l.from, l.first = position, b
			}
			l.to, l.last = position, b
		}
		starts[b.Index] = position
		for _, in := range b.Insts {
			for _, arg := range in.Args {
				mention(arg)
			}
			mention(in.Dst)
			position++
		}
		mention(b.Cond)
		position++
	}
	starts[len(p.Blocks)] = position

	born, dead := make([][]Reg, position), make([][]Reg, position)
	p.Slots = 1
	for r := Reg(1); int(r) < len(p.Regs); r++ {
		l := lifetimes[r]
		switch {
		case l.from == 0:
		case p.Regs[r].Source >= Variable:
			p.Regs[r].Slot = p.Slots
			p.Slots++
		default:
			// A value that enters or leaves a loop must last through all its trips.
			if around := l.first.OutermostWithout(l.last); around != nil {
				l.from = starts[around.First]
			}
			if around := l.last.OutermostWithout(l.first); around != nil {
				l.to = starts[around.Last+1] - 1
			}
			born[l.from], dead[l.to] = append(born[l.from], r), append(dead[l.to], r)
		}
	}

	var free []int
	for at := range position {
		for _, r := range born[at] {
			if len(free) == 0 {
				free = append(free, p.Slots)
				p.Slots++
			}
			p.Regs[r].Slot, free = free[len(free)-1], free[:len(free)-1]
		}
		for _, r := range dead[at] {
			free = append(free, p.Regs[r].Slot)
		}
	}
}
