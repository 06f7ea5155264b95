package code

import "slices"

// cell is a scalar of a private region.
type cell struct {
	region *Region
	offset uint64
}

// promoteVariables moves into registers the private regions that have no variable index.
func (p *Program) promoteVariables() {
	indexed := make([]bool, len(p.Regions))
	stores := map[cell]int{}
	for _, b := range p.Blocks {
		for _, in := range b.Insts {
			if in.Access == nil || in.Region.Space != Private {
				continue
			}
			if in.Kind == Atomic || in.Stride != 0 || in.Offset >= in.Region.Size {
				indexed[in.Region.Index] = true
			}
			if in.Kind == Store {
				stores[cell{in.Region, in.Offset}]++
			}
		}
	}
	pr := promoter{Program: p, stores: stores, variables: map[cell]Reg{}, fixed: map[cell]Reg{}, same: map[Reg]Reg{}}
	for _, b := range p.Blocks {
		pr.block(b, indexed)
	}
	for _, r := range p.Regions {
		if r.Space == Private && !indexed[r.Index] {
			r.Size = 0
		}
	}
}

type promoter struct {
	*Program
	stores    map[cell]int
	variables map[cell]Reg
	fixed     map[cell]Reg // the values of cells whose only store is in the first block
	same      map[Reg]Reg  // what stands for each load that was dropped
}

func (p *promoter) block(b *Block, indexed []bool) {
	known := map[cell]Reg{}
	kept := b.Insts[:0]
	for _, in := range b.Insts {
		for i, arg := range in.Args {
			in.Args[i] = p.resolve(arg)
		}
		if in.Access == nil || in.Region.Space != Private || indexed[in.Region.Index] {
			kept = append(kept, in)
			continue
		}
		c := cell{in.Region, in.Offset}
		switch {
		case in.Kind == Store && b.Index == 0 && p.stores[c] == 1:
			p.fixed[c] = in.Args[1]
		case in.Kind == Store:
			known[c] = in.Args[1]
			kept = append(kept, Inst{Kind: Move, Dst: p.variable(c), Args: in.Args[1:]})
		case p.fixed[c] != 0:
			p.same[in.Dst] = p.fixed[c]
		case known[c] != 0:
			p.same[in.Dst] = known[c]
		default:
			known[c] = in.Dst
			kept = append(kept, Inst{Kind: Move, Dst: in.Dst, Args: []Reg{p.variable(c)}})
		}
	}
	b.Insts, b.Cond = kept, p.resolve(b.Cond)
}

func (p *promoter) resolve(r Reg) Reg {
	if other, ok := p.same[r]; ok {
		return other
	}
	return r
}

func (p *promoter) variable(c cell) Reg {
	if p.variables[c] == 0 {
		p.variables[c] = p.NewReg(RegInfo{Source: Variable})
	}
	return p.variables[c]
}

// removeDead drops the instructions that nothing depends on, and gives each result its Home.
func (p *Program) removeDead(keepLoads bool) {
	needed := func(in *Inst) bool { return in.Kind >= Store || in.Kind == Load && keepLoads }
	live := make([]bool, len(p.Regs))
	inputs := make([][]Reg, len(p.Regs))
	var work []Reg
	for _, b := range p.Blocks {
		work = append(work, b.Cond)
		for i := range b.Insts {
			if in := &b.Insts[i]; needed(in) {
				work = append(work, in.Args...)
			} else {
				inputs[in.Dst] = append(inputs[in.Dst], in.Args...)
			}
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		if work = work[:len(work)-1]; !live[r] {
			live[r] = true
			work = append(work, inputs[r]...)
		}
	}
	for _, b := range p.Blocks {
		b.Insts = slices.DeleteFunc(b.Insts, func(in Inst) bool { return !needed(&in) && !live[in.Dst] })
		for _, in := range b.Insts {
			if info := &p.Regs[in.Dst]; in.Dst != 0 && info.Source == Result {
				info.Home = b
			}
		}
	}
}
