package code

import "slices"

// markPolls finds the branches that depend on what other invocations may write.
func (p *Program) markPolls() {
	regs, regions := make([]bool, len(p.Regs)), make([]bool, len(p.Regions))
	for i, r := range p.Regions {
		regions[i] = r.Written && r.Space != Private
	}
	// Another view of the same binding may be the one that is written.
	written := map[int]bool{}
	for _, r := range p.Regions {
		written[r.Position] = written[r.Position] || r.Space == Buffer && r.Written
	}
	for i, r := range p.Regions {
		regions[i] = regions[i] || r.Space == Buffer && written[r.Position]
	}
	isShared := func(r *Region) bool { return r != nil && regions[r.Index] }
	for changed := true; changed; {
		changed = false
		mark := func(flag *bool) { changed, *flag = changed || !*flag, true }
		for _, b := range p.Blocks {
			for i := range b.Insts {
				in := &b.Insts[i]
				derived := slices.ContainsFunc(in.Args, func(r Reg) bool { return regs[r] })
				switch {
				case in.Kind == Store && derived:
					mark(&regions[in.Region.Index])
				case in.Dst != 0 && !regs[in.Dst] && (derived || in.Access != nil && (isShared(in.Region) || in.Choice != nil && slices.ContainsFunc(in.Choice.Regions, isShared))):
					mark(&regs[in.Dst])
				}
			}
			b.Polls = regs[b.Cond]
		}
	}
}
