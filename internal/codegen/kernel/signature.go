package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
)

// Signature describes the loops, addresses and work of a kernel. Kernels with one signature do best with the same schedule.
// Tuning files store it, so a change to its form needs a migration.
func (k *Kernel) Signature() string {
	var s strings.Builder
	for _, l := range k.Loops {
		if s.WriteString(shape(l.Size)); l.Inner {
			s.WriteByte('r')
		} else if l.Local {
			s.WriteByte('l')
		}
		s.WriteByte(' ')
	}
	var roots []*ir.Value
	for _, stage := range k.Stages {
		ops := 0
		for op := range stage.Body().Ops() {
			if op.Def.Eval != nil {
				ops++
			}
		}
		fmt.Fprintf(&s, "| %v %d", stage.Kind, ops)
		for _, a := range stage.Accesses() {
			if !slices.Contains(roots, a.Root) {
				roots = append(roots, a.Root)
			}
			fmt.Fprintf(&s, " %d:%v[%s", slices.Index(roots, a.Root), a.Root.Type().Elem(), shape(a.Offset))
			for _, stride := range a.Strides {
				s.WriteString("," + shape(stride))
			}
			s.WriteByte(']')
		}
		s.WriteByte(' ')
	}
	return strings.TrimSpace(s.String())
}

func shape(e linear.Expr) string {
	if e.IsConst() {
		return fmt.Sprint(e.C)
	}
	return fmt.Sprint(e.Factor(), "?")
}

// Work estimates the instructions that the body takes at one point, loads and stores of operands apart,
// and counts its math functions, which cost more.
func (s *Stage) Work() (work, functions int) {
	for op := range s.Op.Walk() {
		switch name := op.Name(); {
		case op == s.Op, op.Has(ir.Terminator), op.Has(ir.ConstantLike), s.isOperand(op):
		case op.NumResults() > 0 && (op.Result(0).Type() == ir.F16 || op.Result(0).Type() == ir.BF16) && op.Def.Dialect() == "arith":
			work += 64 // integer instructions round the result
		case name == "arith.mulf" && op.Result(0).OnlyUse() != nil && op.Result(0).OnlyUse().Op.Name() == "arith.addf":
		case name == "memref.load":
			work += 32
		case op.Def.Dialect() == "math" && name != "math.absf" && name != "math.fma":
			functions++
		case strings.Contains(name, "div"), strings.Contains(name, "rem"), name == "arith.maximumf", name == "arith.minimumf":
			work += 4
		case op.NumResults() > 0 && op.Result(0).Type().Width() != 32 && op.Result(0).Type() != ir.Index && op.Result(0).Type() != ir.I1:
			work += 8
		default:
			work++
		}
	}
	return work, functions
}
