package code

import "slices"

// markPolls finds the branches that depend on what other invocations may write.
func (p *Program) markPolls() {
	regs, regions := make([]bool, len(p.Regs)), make([]bool, len(p.Regions))
	for i, r := range p.Regions {
		regions[i] = r.Written && r.Space != Private
	}
	// Another view of the same binding may be the one that is written.
	for i, r := range p.Regions {
		regions[i] = regions[i] || r.Space == Buffer && slices.ContainsFunc(p.Regions, func(o *Region) bool {
			return o.Space == Buffer && o.Binding == r.Binding && o.Written
		})
	}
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
				case in.Dst != 0 && (derived || in.Access != nil && regions[in.Region.Index]):
					mark(&regs[in.Dst])
				}
			}
			b.Polls = regs[b.Cond]
		}
	}
}
