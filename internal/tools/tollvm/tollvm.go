// Package tollvm turns compute modules of the spirv dialect into the llvm dialect. docs/llvm.md has the calling convention.
package tollvm

import (
	"cmp"
	"fmt"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/llvm"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/serialize"
)

// Options steer [Convert].
type Options struct {
	// Prefix starts the name of each exported function.
	Prefix string
	// KernelsOnly drops all but the spirv.module ops.
	KernelsOnly bool
}

// Convert replaces each spirv.module under root by functions in root, one of them for each entry point.
func Convert(root *ir.Op, options Options) (err error) {
	defer pass.Recover("convert-spirv-to-llvm", &err)
	var modules []*ir.Op
	for op := range root.Walk() {
		if op.Is(spirv.Module) {
			modules = append(modules, op)
		} else if op.Def.Dialect() == "spirv" && op.Enclosing(spirv.Module) == nil {
			return op.Errorf("must be in a spirv.module to be converted to LLVM")
		}
	}
	for _, op := range modules {
		// What follows relies on the types of operands, which only the checks of the binary know.
		if _, _, err := serialize.Checked(op); err != nil {
			return err
		}
		op.Detach()
	}
	taken := map[string]bool{}
	for op := range root.Body(0).Ops() {
		if options.KernelsOnly {
			op.Erase()
		} else {
			taken[op.StringAttr("sym_name")] = true
		}
	}
	var converters []*module
	for _, op := range modules {
		converters = append(converters, newModule(op, root, taken, options.Prefix))
	}
	for _, m := range converters {
		m.convert()
	}
	return nil
}

// module converts one spirv.module.
type module struct {
	source, root *ir.Op
	symbols      map[string]*ir.Op
	taken        map[string]bool
	// exports has the name of each entry point or, if there are none, of each function.
	exports   map[*ir.Op]string
	functions map[*ir.Op]*function
	shared    map[*ir.Op]*ir.Op // the global for each workgroup variable
	types     map[*ir.Type]*ir.Type
	sizes     map[*ir.Type]int64
	integers  map[ir.Attr]int64
	// at is the op being converted, for errors, and parts counts the parts of composites that it has taken one by one.
	at    *ir.Op
	parts int
}

func newModule(source, root *ir.Op, taken map[string]bool, prefix string) *module {
	m := &module{
		source: source, root: root, taken: taken, symbols: map[string]*ir.Op{}, exports: map[*ir.Op]string{},
		functions: map[*ir.Op]*function{}, shared: map[*ir.Op]*ir.Op{}, types: map[*ir.Type]*ir.Type{}, sizes: map[*ir.Type]int64{}, integers: map[ir.Attr]int64{},
	}
	exported := spirv.Func
	for op := range source.Body(0).Ops() {
		if m.symbols[op.StringAttr("sym_name")] = op; op.Is(spirv.EntryPoint) {
			exported = spirv.EntryPoint
		}
	}
	for op := range source.Body(0).Ops() {
		if !op.Is(exported) {
			continue
		}
		fn, _ := op.Attr("fn").(ir.SymbolAttr)
		name := prefix + cmp.Or(op.StringAttr("name"), fn.Name, op.StringAttr("sym_name"))
		if taken[name] {
			panic(op.Errorf("would become @%s, which exists already; see the options prefix and kernels-only", name))
		}
		taken[name], m.exports[op] = true, name
	}
	return m
}

func (m *module) convert() {
	for op := range m.source.Body(0).Ops() {
		if m.at = op; op.Is(spirv.EntryPoint) {
			m.entryPoint(op)
		} else if m.exports[op] != "" {
			m.function(op)
		}
	}
}

func (m *module) refuse(format string, args ...any) *ir.Error {
	return m.at.Errorf("cannot be converted to LLVM: "+format, args...)
}

func (m *module) lookup(a ir.Attr) *ir.Op { return m.symbols[a.(ir.SymbolAttr).Name] }

// localName returns a new name for what is not exported. With its dot, it is no function of the C library.
func (m *module) localName(op *ir.Op) string {
	name := "spirv." + op.StringAttr("sym_name")
	for i := 1; m.taken[name]; i++ {
		name = fmt.Sprintf("spirv.%s.%d", op.StringAttr("sym_name"), i)
	}
	m.taken[name] = true
	return name
}

func (m *module) top(op *ir.Op) llvm.Builder {
	return llvm.Builder{Builder: ir.AtEnd(m.root.Body(0), op.Loc)}
}
