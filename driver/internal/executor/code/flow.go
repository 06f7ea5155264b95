package code

// Loop is the blocks from First to Last.
type Loop struct {
	First, Last int
	Parent      *Loop
}

// linkBlocks drops unreachable blocks, numbers the others, and finds dominators and loops.
func (p *Program) linkBlocks() {
	reached := p.Blocks[:0]
	loops := map[*Block]*Loop{}
	placed := map[*Block]bool{}
	for i, b := range p.Blocks {
		if i > 0 && b.entries == 0 {
			continue
		}
		b.Index, placed[b] = len(reached), true
		reached = append(reached, b)
		for _, to := range b.Next {
			switch {
			case to == nil:
			case placed[to]:
				loops[to] = &Loop{First: to.Index, Last: b.Index}
			default:
				to.Dominator = commonDominator(to.Dominator, b)
				to.entries++
			}
		}
	}
	p.Blocks = reached

	var open *Loop
	for _, b := range p.Blocks {
		for open != nil && open.Last < b.Index {
			open = open.Parent
		}
		if l := loops[b]; l != nil {
			l.Parent, open = open, l
		}
		b.Loop = open
	}
}

// commonDominator allows a to be nil.
func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.Index > b.Index {
			a = a.Dominator
		} else {
			b = b.Dominator
		}
	}
	return b
}

// OutermostWithout returns the outermost loop that holds b and not other, or nil.
func (b *Block) OutermostWithout(other *Block) (found *Loop) {
	for l := b.Loop; l != nil && (other.Index < l.First || other.Index > l.Last); l = l.Parent {
		found = l
	}
	return found
}

// Uses calls visit with every operand of the block, and the register that it goes to make.
func (b *Block) Uses(visit func(arg *Reg, dst Reg)) {
	for i := range b.Insts {
		in := &b.Insts[i]
		for j := range in.Args {
			visit(&in.Args[j], in.Dst)
		}
	}
	if b.Cond != 0 {
		visit(&b.Cond, 0)
	}
}
