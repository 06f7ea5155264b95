package linalg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// LowerToLibraryCalls replaces the structured ops on memrefs in module by calls of functions that it declares,
// under the names that MLIR gives them. An op with a body of its own stays, unless it has a library_call attribute.
//
//	call @linalg_matmul_view4x8xf32_view8xsxf32_view4xsxf32(%a, %b, %c)
func LowerToLibraryCalls(module *ir.Op) error {
	for op := range module.Walk() {
		if _, ok := AsStructured(op); !ok || op.NumResults() > 0 || libraryName(op) == "" {
			continue
		}
		b, name, args := ir.Before(op), libraryName(op), op.Args()
		for i, v := range args {
			if t := v.Type(); t.IsMemRef() {
				anyLayout := t.WithLayout(ir.Strided(slices.Repeat([]int64{ir.Dynamic}, t.Rank()), ir.Dynamic))
				if _, _, strided := t.Strides(); !strided {
					return op.Errorf("cannot pass %v to a library: its layout is not strided", t)
				}
				if t != anyLayout {
					args[i] = b.Value(memref.Cast, anyLayout, v)
				}
			}
		}
		if err := declare(op, name, ir.FuncType(ir.TypesOf(args), nil)); err != nil {
			return err
		}
		b.New(funcs.Call, nil, args...).SetAttr("callee", ir.SymbolAttr{Name: name})
		op.Erase()
	}
	return nil
}

// declare makes sure that user can call a function of that name and type.
func declare(user *ir.Op, name string, t *ir.Type) error {
	table := user.Parent()
	for !table.Has(ir.SymbolTable) {
		table = table.Parent()
	}
	known := table.Lookup(name)
	if known == nil {
		ir.AtStart(table.Body(0), user.Loc).New(funcs.Func, nil).
			SetAttr("sym_name", ir.StringAttr(name)).SetAttr("sym_visibility", ir.StringAttr("private")).
			SetAttr("function_type", t).SetAttr("llvm.emit_c_interface", ir.UnitAttr{}).AddRegion()
	} else if !known.Is(funcs.Func) || funcs.Type(known) != t {
		return user.Errorf("needs @%s to be a function of type %v", name, t)
	}
	return nil
}

// libraryName returns the name of the function that stands for op, or "".
func libraryName(op *ir.Op) string {
	if op.Is(Generic) || op.Is(shapeOps...) {
		return op.StringAttr("library_call")
	}
	parts := []string{strings.ReplaceAll(op.Name(), ".", "_")}
	for _, t := range ir.TypesOf(op.Args()) {
		parts = append(parts, mangled(t))
	}
	return strings.Join(parts, "_")
}

func mangled(t *ir.Type) string {
	if !t.IsShaped() {
		return t.String()
	}
	sizes := make([]string, t.Rank())
	for dim, n := range t.Shape() {
		if sizes[dim] = fmt.Sprint(n); n == ir.Dynamic {
			sizes[dim] = "s"
		}
	}
	if t.IsVector() {
		return "vector" + strings.Join(sizes, "x") + mangled(t.Elem())
	}
	name := "view" + strings.Join(append(sizes, mangled(t.Elem())), "x")
	if space, ok := t.Space().(ir.ScalarAttr); ok {
		name += fmt.Sprint("as", space.Int())
	}
	return name
}
