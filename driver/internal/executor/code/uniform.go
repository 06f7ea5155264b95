package code

// divergence counts, for each block, the blocks before it at whose end lanes may part.
type divergence []int

func (p *Program) divergence() divergence {
	d := make(divergence, len(p.Blocks)+1)
	for i, b := range p.Blocks {
		d[i+1] = d[i]
		if b.Cond != 0 && (!p.Regs[b.Cond].Uniform || p.escapes(d[:i+1], b.Cond, b)) {
			d[i+1]++
		}
	}
	return d
}

// escapes reports whether a use in b sees r from a loop that lanes may leave at different times.
func (p *Program) escapes(d divergence, r Reg, b *Block) bool {
	home := p.Regs[r].Home
	if home == nil {
		return false
	}
	l := home.OutermostWithout(b)
	return l != nil && d[l.Last+1] > d[l.First]
}

// arriveTogether reports whether all lanes that run b have come the same way, at the same time.
// Those in the header of a loop are all in the same trip.
func (d divergence) arriveTogether(b *Block) bool {
	if b.Dominator == nil {
		return true
	}
	from := b.Index
	if b.entries > 1 {
		from = b.Dominator.Index
	}
	if l := b.Dominator.OutermostWithout(b); l != nil {
		from = l.First
	}
	return d[b.Index] == d[from]
}

// findUniform assumes that all registers are uniform, and strikes off those that may not be.
func (p *Program) findUniform() {
	for i := 1; i < len(p.Regs); i++ {
		source := p.Regs[i].Source
		p.Regs[i].Uniform = source != Variable && source <= GroupCount
	}
	for changed := true; changed; {
		changed = false
		strike := func(r Reg) {
			changed = changed || p.Regs[r].Uniform
			p.Regs[r].Uniform = false
		}
		d := p.divergence()
		for _, b := range p.Blocks {
			for i := range b.Insts {
				if in := &b.Insts[i]; !p.staysUniform(d, b, in) {
					strike(in.Dst)
				}
			}
		}
	}
}

func (p *Program) staysUniform(d divergence, b *Block, in *Inst) bool {
	if in.Kind > Load || in.Kind == Load && (in.Region.Space >= Shared || in.Choice != nil) {
		return false
	}
	for _, arg := range in.Args {
		if !p.Regs[arg].Uniform || p.escapes(d, arg, b) {
			return false
		}
	}
	dst := &p.Regs[in.Dst]
	return dst.Source != Phi || d.arriveTogether(dst.Home)
}

// keepEscaping gives a masked copy to each value that lanes take out of a loop, because the trips of
// the others overwrite the value itself.
func (p *Program) keepEscaping() {
	d := p.divergence()
	copies := map[Reg]Reg{}
	atStart := map[*Block][]Inst{}
	for _, b := range p.Blocks {
		b.Uses(func(arg *Reg, _ Reg) {
			info := p.Regs[*arg]
			if info.Source == Phi && !info.Uniform || !p.escapes(d, *arg, b) {
				return
			}
			if copies[*arg] == 0 {
				copies[*arg] = p.NewReg(RegInfo{Source: Kept, Width: info.Width})
				if info.Source == Phi {
					atStart[info.Home] = append(atStart[info.Home], Inst{Kind: Move, Dst: copies[*arg], Args: []Reg{*arg}})
				}
			}
			*arg = copies[*arg]
		})
	}
	if len(copies) == 0 {
		return
	}
	for _, b := range p.Blocks {
		insts := atStart[b]
		for _, in := range b.Insts {
			insts = append(insts, in)
			if kept := copies[in.Dst]; kept != 0 && p.Regs[in.Dst].Source == Result {
				insts = append(insts, Inst{Kind: Move, Dst: kept, Args: []Reg{in.Dst}})
			}
		}
		b.Insts = insts
	}
}

// markSpread finds the uniform registers that an instruction reads in every lane.
func (p *Program) markSpread() {
	for _, b := range p.Blocks {
		b.Uses(func(arg *Reg, dst Reg) {
			if info := &p.Regs[*arg]; info.Uniform && arg != &b.Cond && !p.Regs[dst].Uniform {
				info.Spread = true
			}
		})
	}
}
