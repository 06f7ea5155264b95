package amd64

import (
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// Allocate gives a function the registers of a machine.
func Allocate(f *low.Func, m low.Machine) *regalloc.Code {
	wide := m == AVX512
	regs := regalloc.Machine{
		TakesMemory: func(n *low.Node, arg int) bool { return takesMemory(n, arg, wide) },
		WritesEarly: func(n *low.Node) bool { return n.Op == low.Gather },
	}
	for r := x86.BX; r < frame; r++ {
		if r != x86.SP {
			regs.Scalars = append(regs.Scalars, regalloc.Reg(r))
		}
	}
	for r := range regalloc.Reg(m.Registers) {
		if regs.Vectors = append(regs.Vectors, r); wide && r > 0 && x86.Reg(r) < spareMask {
			regs.Masks = append(regs.Masks, r)
		}
	}
	return regalloc.Allocate(f, regs)
}

func takesMemory(n *low.Node, arg int, wide bool) bool {
	x := n.Args[arg]
	switch {
	case n.Op > low.Open && n.Op != low.Put:
		// A constant mask says which lanes to store.
		return x.Class == low.Mask && x.Op == low.Const
	case x.Class == low.Scalar:
		return true
	case x.Class == low.Mask:
		return false
	}
	switch n.Op {
	case low.Compare:
		return arg == 1 && wide
	case low.Fma, low.DFma:
		return true
	case low.Permute:
		return arg == 0
	case low.Select:
		return arg == 1
	}
	return len(n.Args) == 2 && (arg == 1 || n.Op.Commutes())
}
