package code

// loop is the blocks from first to last.
type loop struct {
	first, last int
	parent      *loop
}

// linkBlocks drops unreachable blocks, numbers the others, and finds dominators and loops.
func (p *Program) linkBlocks() {
	reached := p.Blocks[:0]
	loops := map[*Block]*loop{}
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
				loops[to] = &loop{first: to.Index, last: b.Index}
			default:
				to.dominator = commonDominator(to.dominator, b)
				to.entries++
			}
		}
	}
	p.Blocks = reached

	var open *loop
	for _, b := range p.Blocks {
		for open != nil && open.last < b.Index {
			open = open.parent
		}
		if l := loops[b]; l != nil {
			l.parent, open = open, l
		}
		b.loop = open
	}
}

// commonDominator allows a to be nil.
func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.Index > b.Index {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return b
}

// outermostWithout returns the outermost loop that holds b and not other, or nil.
func (b *Block) outermostWithout(other *Block) (found *loop) {
	for l := b.loop; l != nil && (other.Index < l.first || other.Index > l.last); l = l.parent {
		found = l
	}
	return found
}

// uses calls visit with every operand of the block, and the register that it goes to make.
func (b *Block) uses(visit func(arg *Reg, dst Reg)) {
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
