// Package pass runs tables of passes over a module.
package pass

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Context is what the passes of one compilation share.
type Context struct {
	Target *target.Target
	// Entry names the function to compile; empty means the default.
	Entry string
	// NoOpt skips the Optional passes.
	NoOpt bool
	// DemoteF64 allows f64 to be computed as f32.
	DemoteF64 bool
	// Tuned has the text of a schedule for the kernels with some signatures.
	Tuned map[string]string
	// Lines puts source lines in the SPIR-V.
	Lines bool
	// Verify checks the module after each pass.
	Verify bool
	// After, if set, is called with the module after each pass.
	After func(name string, module *ir.Op)
	// Remark, if set, is given what a pass has to say about a place in the program.
	Remark func(at ir.Loc, message string)
	// Scripts are modules of transform scripts from outside the program, and Print, if set, is where scripts print.
	Scripts []*ir.Op
	Print   io.Writer
}

// ScriptedAttr marks a function that a transform script has scheduled, and the loops that the script made.
const ScriptedAttr = "spvgen.scripted"

// Pass is a named transformation.
type Pass struct {
	Name, Help string
	Run        func(c *Context, module *ir.Op) error
	// Optional passes only make the result faster.
	Optional bool
	// Removes lists the ops that must be gone afterwards: names, or "dialect.*", separated by spaces.
	Removes string
}

// Simple adapts a transformation that needs no context and cannot fail.
func Simple(run func(module *ir.Op)) func(*Context, *ir.Op) error {
	return func(_ *Context, module *ir.Op) error {
		run(module)
		return nil
	}
}

// Plain adapts a transformation that needs no context.
func Plain(run func(module *ir.Op) error) func(*Context, *ir.Op) error {
	return func(_ *Context, module *ir.Op) error { return run(module) }
}

// Run applies passes in order.
func Run(c *Context, module *ir.Op, passes ...Pass) error {
	for _, p := range passes {
		if p.Optional && c.NoOpt {
			continue
		}
		if err := p.apply(c, module); err != nil {
			return err
		}
		if c.After != nil {
			c.After(p.Name, module)
		}
		if c.Verify {
			if err := ir.Verify(module); err != nil {
				return fmt.Errorf("internal error: the module is invalid after pass %s: %w", p.Name, err)
			}
		}
	}
	return nil
}

func (p Pass) apply(c *Context, module *ir.Op) (err error) {
	defer Recover(p.Name, &err)
	if err := p.Run(c, module); err != nil {
		return err
	}
	return CheckRemoved(module, p.Removes, p.Name)
}

// Recover, when deferred, turns a panic in the named pass into *err.
// Code deep in a pass refuses a program by panicking with an *ir.Error; any other panic is a bug.
func Recover(name string, err *error) {
	switch r := recover().(type) {
	case nil:
	case *ir.Error:
		*err = r
	default:
		*err = fmt.Errorf("internal error in pass %s: %v\n%s", name, r, debug.Stack())
	}
}

// CheckRemoved is the legality check of a conversion: it reports the first op under root that illegal lists.
// The list has the form of [Pass.Removes].
func CheckRemoved(root *ir.Op, illegal, passName string) error {
	if illegal == "" {
		return nil
	}
	listed := map[string]bool{}
	for _, name := range strings.Fields(illegal) {
		listed[strings.TrimSuffix(name, ".*")] = true
	}
	seen := map[*ir.OpDef]bool{}
	for op := range root.Walk() {
		if seen[op.Def] {
			continue
		}
		if seen[op.Def] = true; listed[op.Name()] || listed[op.Def.Dialect()] {
			return op.Errorf("is not supported here: pass %s cannot lower it", passName)
		}
	}
	return nil
}

// GoAttr marks a function that comes from Go. Its kernels are scalar code, with a check before each access.
const GoAttr = "spvgen.go"
