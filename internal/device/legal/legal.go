// Package legal holds the steps that rewrite a gpu.func until each of its ops has an instruction on the target.
package legal

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// pendingAttr lists the steps that a kernel has yet to take. Most need few, and then the others do not even read them.
const pendingAttr = "spvgen.pending"

// A Step is one rewriting of a kernel.
type Step struct {
	Name string
	run  func(k Kernel, t *target.Target)
}

// The steps.
var (
	Memory = Step{"emulate-memory", func(k Kernel, t *target.Target) {
		emulate.Memory(k.Func, t)
		k.passAsWords()
	}}
	Promote = Step{"promote-narrow-ops", func(k Kernel, _ *target.Target) {
		rewrite.Apply(k.Func)
		emulate.Promote(k.Func)
	}}
	Math  = Step{"expand-math", func(k Kernel, t *target.Target) { mathlib.Expand(k.Func, t) }}
	Types = Step{"emulate-types", func(k Kernel, t *target.Target) {
		emulate.Narrow(k.Func, t)
		if emulate.Fields(k.Func, t); !t.Int64 {
			emulate.Wide(k.Func)
		}
		if castMatrixElements(k.Func); t.IntegerDot {
			formDots(k.Func)
		}
	}}
)

// All returns the steps in their order.
func All() []Step { return []Step{Memory, Promote, Math, Types} }

// Ask notes the steps that the gpu.func fn needs, in their order.
func Ask(fn *ir.Op, steps ...Step) {
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = s.Name
	}
	fn.SetAttr(pendingAttr, ir.StringAttr(strings.Join(names, " ")))
}

// Run applies the step to fn, if that needs it.
func (s Step) Run(fn *ir.Op, t *target.Target) {
	names := pending(fn)
	if !slices.Contains(names, s.Name) {
		return
	}
	if names[0] != s.Name {
		panic(fn.Errorf("needs the pass %s first", names[0]))
	}
	k := Open(fn)
	s.run(k, t)
	k.Close()
	fn.SetAttr(pendingAttr, ir.StringAttr(strings.Join(names[1:], " ")))
}

// MustBeDone refuses a kernel that has a step left.
func MustBeDone(fn *ir.Op) {
	if names := pending(fn); len(names) > 0 {
		panic(fn.Errorf("needs the pass %s first", names[0]))
	}
}

func pending(fn *ir.Op) []string {
	if fn.Attr(pendingAttr) == nil {
		panic(fn.Errorf("needs the pass prepare-kernels first"))
	}
	return strings.Fields(fn.StringAttr(pendingAttr))
}
