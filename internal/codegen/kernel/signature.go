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
