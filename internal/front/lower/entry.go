// Package lower normalizes a program: it rewrites the many ways to say a thing into the few that later passes know.
package lower

import (
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// SelectEntry returns the function called name. Without a name it is main, else the only public function.
func SelectEntry(module *ir.Op, name string) (*ir.Op, error) {
	var defined, public []*ir.Op
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) && op.Body(0) != nil {
			defined = append(defined, op)
			if v := op.StringAttr("sym_visibility"); v == "" || v == "public" {
				public = append(public, op)
			}
		}
	}
	wanted := name
	if name == "" {
		wanted = "main"
	}
	for _, fn := range defined {
		if symbolName(fn) == wanted {
			return fn, nil
		}
	}
	switch {
	case len(defined) == 0:
		return nil, module.Loc.Errorf("the module defines no function to compile")
	case name != "":
		return nil, module.Loc.Errorf("the module defines no function @%s; it has %s", name, listNames(defined))
	case len(public) == 1:
		return public[0], nil
	case len(public) == 0 && len(defined) == 1:
		return defined[0], nil
	case len(public) == 0:
		public = defined
	}
	return nil, module.Loc.Errorf("there is no @main; choose the entry function with --entry: %s", listNames(public))
}

func symbolName(op *ir.Op) string { return op.StringAttr("sym_name") }

func listNames(fns []*ir.Op) string {
	names := make([]string, len(fns))
	for i, fn := range fns {
		names[i] = "@" + symbolName(fn)
	}
	return strings.Join(names, ", ")
}
